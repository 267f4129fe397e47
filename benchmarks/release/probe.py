"""What has to be measured inside a process. It runs on the code of either checkout, so it uses
only the commands, the routes and the apps' labels, which both have.
"""

import io
import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from importlib import import_module
from pathlib import Path
from typing import Any

from django.apps import apps
from django.db import connection
from django.test import Client

from signoff.startup import load_django, prepare

_JSON = "application/json"


def queries(history: str) -> None:
    """All that `signoff import` and its jobs send, with BEGIN and savepoints."""
    sent = 0

    def count(execute: Callable[..., object], *arguments: object) -> object:
        nonlocal sent
        sent += 1
        return execute(*arguments)

    with connection.execute_wrapper(count):
        _command("import", history)
    print(sent)


def steps(token: str) -> None:
    """Each line of input is a route and a body. The time includes all the jobs that follow."""
    agent = _agent(token)
    for line in sys.stdin:
        route, _space, body = line.partition(" ")
        with _timed(), _with_jobs():
            _checked(agent.post(f"/api/v1/{route}", body, _JSON))


def serving(rounds: str) -> None:
    """Each line of input names a request and numbers it. Its jobs are not run."""
    from benchmarks import decision
    from benchmarks.context.__main__ import fill

    fill()
    decision.fill(int(rounds) + 50)
    agent, person, htmx = _agent(_token("--scope", "search")), _owner(), {"HX-Request": "true"}
    page = _checked(person.get("/"))
    for line in sys.stdin:
        name, number = line.split()
        query = f"Could you deploy the billing service for ticket {number}?"
        if "item" not in decision.form_of(page):
            page = _checked(person.post("/", decision.form_of(page), headers=htmx))
        with _timed():
            if name == "context":
                _checked(agent.post("/api/v1/context", {"query": query}, _JSON))
            elif name == "search":
                _checked(agent.get("/api/v1/search", {"q": f"speed up the invoice query {number}"}))
            else:
                page = _checked(person.post("/", decision.form_of(page), headers=htmx))


def posted(file: str) -> None:
    _send_file(_agent(_token("--learn")), "/api/v1/conversations", _JSON, Path(file))


def uploaded(file: str) -> None:
    form = Path(file).with_suffix(".form")
    with form.open("wb") as stream, Path(file).open("rb") as content:
        stream.write(b"--edge\r\nContent-Disposition: form-data; ")
        stream.write(b'name="files"; filename="long.json"\r\n\r\n')
        stream.writelines(iter(lambda: content.read(2**20), b""))
        stream.write(b"\r\n--edge--\r\n")
    _send_file(_owner(), "/conversations/import/", "multipart/form-data; boundary=edge", form)


def _send_file(client: Client, path: str, content_type: str, file: Path) -> None:
    """The body comes from a file, as it does in the server."""
    with file.open("rb") as body, _with_jobs():
        given = {"CONTENT_TYPE": content_type, "CONTENT_LENGTH": file.stat().st_size}
        _checked(client.generic("POST", path, **given, **{"wsgi.input": body}))  # type: ignore[arg-type]
    with _with_jobs() as jobs:
        jobs.adopt_orphans()
    if not apps.get_model("conversations", "Conversation").objects.exists():
        sys.exit("Nothing was stored.")


def _module(label: str, name: str) -> Any:
    return import_module(f"{apps.get_app_config(label).name}.{name}")


def _agent(token: str) -> Client:
    return Client(SERVER_NAME="localhost", headers={"Authorization": f"Bearer {token}"})


def _token(*options: str) -> str:
    return str(json.loads(_command("token", "create", "--agent", "a", "--json", *options))["token"])


def _owner() -> Client:
    client, links = Client(SERVER_NAME="localhost"), _module("accounts", "links")
    client.get(links.new_link(links.owner()))
    return client


def _checked(answer: Any) -> str:
    if answer.status_code >= 400:
        sys.exit(f"{answer.status_code} {answer.text}")
    return str(answer.text)


@contextmanager
def _timed() -> Iterator[None]:
    started = time.process_time()
    yield
    print(time.process_time() - started, flush=True)


@contextmanager
def _with_jobs() -> Iterator[Any]:
    with _module("jobs", "batches").batch() as jobs:
        yield jobs
        jobs.finish()
    if troubles := [job.note for job in jobs.troubles()]:
        sys.exit(f"Jobs failed: {troubles}")


def _command(*arguments: str) -> str:
    from signoff.cli import main

    sys.argv = ["signoff", *arguments]
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "utf-8")) as output:
        try:
            main()
        except SystemExit as end:
            if end.code:
                raise
    output.seek(0)
    return output.read()


if __name__ == "__main__":
    load_django()
    prepare()
    globals()[sys.argv[1]](*sys.argv[2:])
