"""Makes a release's sample data folder, from the demo's invented history, with jobs still queued.

python -m tests.compatibility.data_folder [CHECKOUT]

Run it for each release, once as it is and once with SIGNOFF_TEST_DATABASE_URL set and pg_dump on
the PATH. Never remake an earlier one.
"""

import json
import os
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from secrets import token_hex
from urllib.parse import urlsplit

import psycopg

RELEASES = Path(__file__).with_name("releases")
QUESTIONS = {
    "export": ["export", "--person", "demo"],
    "context": ["context", "--person", "demo", "--project", "shop"],
    "users": ["user", "list"],
}
READ = "I live in Lisbon."
QUEUED = "I am allergic to peanuts."

# A request leaves its jobs to a server, and there is none. Any release can run this.
_LEAVE_JOBS = """
import json
from signoff.startup import load_django
load_django()
from django.apps import apps
from django.test import Client
client = Client(SERVER_NAME="localhost", headers={{"Authorization": "Bearer {token}"}})
posted = client.post("/api/v1/conversations", {grown!r}, "application/json")
assert posted.status_code == 202, posted.text
queued = apps.get_model("jobs", "Job").objects.filter(state="queued")
json.dump(dict(queued.values_list("pk", "name")), open("queued.json", "w"))
"""


@contextmanager
def empty_database():
    """The URL of a new database on the tests' PostgreSQL server."""
    name, parts = f"release_{token_hex(4)}", urlsplit(os.environ["SIGNOFF_TEST_DATABASE_URL"])
    with psycopg.connect(parts._replace(path="/postgres").geturl(), autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        try:
            yield parts._replace(path=f"/{name}").geturl()
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


def make(installation, archive):
    installation.json("demo")
    installation.json("user", "invite", "ana", "--role", "reviewer", "--agent", "demo")
    token = installation.json("token", "create", "--agent", "demo", "--person", "demo")["token"]
    installation.json("add", "fact", "Is a nurse", "--person", "forgotten")
    installation.json("forget", "--person", "forgotten", "--yes")
    answers = {name: installation.json(*command) for name, command in QUESTIONS.items()}
    # The export's own audit entry has yet to get its place in the chain.
    answers["export"]["audit"].pop()
    expected = {
        "token": token,
        "export": answers["export"],
        "served": answers["context"]["items"],
        "users": answers["users"],
        "queued": _leave_jobs(installation),
    }
    with zipfile.ZipFile(archive, "x", zipfile.ZIP_LZMA) as packed:
        packed.writestr("expected.json", json.dumps(expected))
        if url := installation.env["SIGNOFF_DATABASE_URL"]:
            dump = ["pg_dump", "--rows-per-insert=100", "--no-owner", "--no-acl", url]
            lines = subprocess.check_output(dump, text=True).splitlines(keepends=True)
            # Those are for psql, and are not SQL.
            packed.writestr("database.sql", "".join(s for s in lines if not s.startswith("\\")))
        for path in installation.data.rglob("*"):
            if path.is_file() and path.suffix != ".lock":
                packed.write(path, Path("data", path.relative_to(installation.data)))


def _leave_jobs(installation):
    """A conversation that is half learned from."""
    said = [{"role": "user", "content": READ}, {"role": "assistant", "content": "Noted."}]
    begun = {"id": "halfway", "person": "busy", "agent": "helper", "messages": said}
    (installation.home / "begun.json").write_text(json.dumps(begun))
    installation.json("import", "begun.json", "--person", "busy")
    token = installation.json("token", "create", "--agent", "helper")["token"]
    grown = begun | {"messages": [*said, {"role": "user", "content": QUEUED}]}
    installation.python(_LEAVE_JOBS.format(token=token, grown=grown))
    return json.loads((installation.home / "queued.json").read_text())


def main(checkout=None):
    import_module("tests.scratch")
    import_module("signoff.startup").load_django()
    from django.db import connection

    from tests.helpers import ROOT, Installation

    root = Path(checkout or ROOT).resolve()
    version = tomllib.loads((root / "pyproject.toml").read_text())["project"]["version"]
    archive = RELEASES / f"{version}-{connection.vendor}.zip"
    with tempfile.TemporaryDirectory() as folder:
        installation = Installation(Path(folder))
        installation.env["PYTHONPATH"] = str(root)
        if connection.vendor == "sqlite":
            return make(installation, archive)
        with empty_database() as url:
            installation.env["SIGNOFF_DATABASE_URL"] = url
            return make(installation, archive)


if __name__ == "__main__":
    main(*sys.argv[1:])
