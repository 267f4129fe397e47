import base64
import hashlib
import hmac
import json
import os
import shutil
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from bridge.targets import actions, cleanup
from bridge.targets.models import Cleanup, Target
from foundation.audit.actors import CLI
from foundation.data_rights.erasure import forget
from foundation.data_rights.export import export
from learning.review import decisions, undo
from learning.review.item_erasure import erase
from learning.review.models import Item
from learning.review.revisions import revise
from tests.helpers import approved, need


@pytest.fixture
def server(monkeypatch):
    """Records what is posted to it. It also plays the embedder that MemPalace needs."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            server.posts.append((self.headers, body))
            vectors = [
                {
                    "index": index,
                    "embedding": [n / 255 for n in hashlib.sha256(t.encode()).digest()],
                }
                for index, t in enumerate(json.loads(body).get("input", []))
            ]
            self.send_response(server.status)
            self.end_headers()
            self.wfile.write(json.dumps({"data": vectors}).encode())

        def log_message(self, *arguments):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.posts, server.status = [], 200
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def events(server):
    return [json.loads(body) for _, body in server.posts]


def test_a_webhook_gets_each_change_once_signed(add, serve, decide, run_jobs, person, server):
    target = add("webhook", f"{server.url}/in?key=hush-hush")
    fact, rule = serve("fact", "Lives in Lisbon."), serve("preference", "Never use npm.")
    decide(decisions.retire, fact)
    undo.undo(actor=CLI)
    run_jobs()
    erase(items=Item.objects.filter(pk=rule.pk), actor=CLI)
    run_jobs()
    assert [(event["type"], event["data"]["item"]) for event in events(server)] == [
        ("item.delivered", fact.pk),
        ("item.delivered", rule.pk),
        ("item.withdrawn", fact.pk),
        ("item.delivered", fact.pk),
        ("item.withdrawn", rule.pk),
    ]
    assert events(server)[0]["data"]["text"] == fact.head.text
    assert len({headers["webhook-id"] for headers, _ in server.posts}) == 5
    key = base64.b64decode(target.options["secret"].removeprefix("whsec_"))
    for headers, body in server.posts:
        signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
        expected = base64.b64encode(hmac.new(key, signed, hashlib.sha256).digest()).decode()
        assert headers["webhook-signature"] == f"v1,{expected}"
    assert target.options["secret"] not in json.dumps(export(person=person, actor=CLI))


@pytest.mark.parametrize("status", [302, 400, 503])
def test_a_refused_event_shows_its_status_and_is_sent_again_with_the_same_id(
    add, serve, server, status
):
    target = add("webhook", f"{server.url}/in?key=hush-hush")
    server.status = status
    serve("fact", "Lives in Lisbon.")
    error = Target.objects.get().error
    assert f"status {status}" in error and "hush-hush" not in error
    server.status = 204
    assert actions.sync_now(target).error == ""
    assert [headers["webhook-id"] for headers, _ in server.posts] == [
        server.posts[0][0]["webhook-id"]
    ] * 2


def test_an_update_that_may_have_arrived_is_set_right_when_it_is_undone(
    add, serve, decide, run_jobs, server
):
    add("webhook", server.url)
    fact = serve("fact", "Lives in Lisbon.")
    revise(item=fact, payload=fact.spec.parse("Lives in Porto."), actor=CLI)
    server.status = 504
    decide(decisions.approve, fact)
    server.status = 200
    undo.undo(actor=CLI)
    run_jobs()
    assert "Lisbon" in events(server)[-1]["data"]["text"]


def test_erasure_reaches_a_webhook_that_was_down(add, serve, person, server):
    target = add("webhook", server.url)
    fact = serve("fact", "Lives in Lisbon.")
    server.status = 503
    receipt = forget(person=person, actor=CLI)
    assert len(receipt.outstanding) == 1
    server.status = 200
    cleanup.retry(Cleanup.objects.get())
    receipt.refresh_from_db()
    assert receipt.outstanding == {}
    erased = {"type": "target.erased", "data": {"target": target.pk, "items": [fact.pk]}}
    assert events(server)[-1] == erased


@contextmanager
def palace_open(command, folder):
    """Another client of the palace, speaking bare JSON-RPC so that it shares no code with ours."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([command, "--palace", folder], text=True, **pipes) as process:

        def call(tool, **arguments):
            params = {"name": f"mempalace_{tool}", "arguments": arguments}
            request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
            print(json.dumps(request), file=process.stdin, flush=True)
            return json.loads(json.loads(process.stdout.readline())["result"]["content"][0]["text"])

        yield call


def test_the_real_mempalace_holds_approved_items_until_they_are_withdrawn_or_erased(
    add, decide, person, server, tmp_path, monkeypatch
):
    command = shutil.which(os.environ.get("MEMPALACE_COMMAND", "mempalace-mcp"))
    need(command, "MemPalace is not installed: set MEMPALACE_COMMAND to its mempalace-mcp")
    monkeypatch.setenv("SIGNOFF_MEMPALACE_COMMAND", command)
    monkeypatch.setenv("ANONYMIZED_TELEMETRY", "False")
    monkeypatch.setenv("MEMPALACE_EMBEDDING_MODEL", "openai-compat")
    monkeypatch.setenv("MEMPALACE_EMBEDDING_API_URL", f"{server.url}/v1")
    monkeypatch.setenv("MEMPALACE_EMBEDDING_API_MODEL", "hashes")
    palace = tmp_path / "palace"
    fact = approved(person, "fact", "Lives in Lisbon.")
    rule = approved(person, "preference", "Never use npm.")
    target = add("mempalace", palace)

    def texts(call):
        return {drawer["content_preview"] for drawer in call("list_drawers")["drawers"]}

    with palace_open(command, palace) as call:
        call("add_drawer", wing="home", room="kitchen", content="My own.")
        assert texts(call) == {fact.head.text, rule.head.text, "My own."}
        decide(decisions.retire, fact)
        assert "one writer at a time" in Target.objects.get().error
    assert actions.sync_now(target).error == ""
    with palace_open(command, palace) as call:
        assert texts(call) == {rule.head.text, "My own."}
    receipt = forget(person=person, actor=CLI)
    with palace_open(command, palace) as call:
        assert texts(call) == {"My own."}
    assert receipt.outstanding == {}
    assert any("chroma.sqlite3" in line for line in receipt.out_of_reach)
