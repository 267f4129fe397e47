import base64
import gzip
import json

import pytest
from google.protobuf.json_format import ParseDict
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2 as service

from conversations.models import Conversation, StoredTurn
from conversations.traces.models import TracePiece
from foundation.audit.actors import CLI
from foundation.people import directory
from foundation.tokens.actions import create_token
from tests.conversations.formats.reading import chat_span, otlp, span

PROTOBUF = "application/x-protobuf"
CALL = {"type": "tool_call", "id": "c1", "name": "ask"}
OUTER = chat_span("a", 1, [("user", "Plan a trip.")], CALL, parent="root")
INNER = chat_span("c", 3, [("user", "I need flights.")], "Here.", parent="b")
TOOL = span(
    "b", 2, {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "ask"}, parent="root"
)
ROOT = span("root", 0, {"gen_ai.conversation.id": "trip", "user.id": "ana"})
WHOLE = otlp(chat_span("a", 0, [("user", "I live in Lisbon.")], "Nice."))


@pytest.fixture
def post(client, agent):
    def post(body, content_type="application/json", person=None, **headers):
        _, secret = create_token(actor=CLI, agent=agent, person=person, scopes=[])
        body = body if isinstance(body, bytes) else json.dumps(body)
        headers = {"Authorization": f"Bearer {secret}", **headers}
        return client.post("/v1/traces", body, content_type=content_type, headers=headers)

    return post


def typed():
    rows = StoredTurn.objects.filter(origin="typed")
    return [(r.person.identifier, r.conversation.source_id, r.value().text) for r in rows]


def test_a_trace_is_stored_once_whether_it_comes_as_protobuf_or_json(post):
    def trace(spell):
        ids = {"traceId": spell(b"\xab" * 16), "spanId": spell(b"\xcd" * 8)}
        return otlp(chat_span("a", 0, [("user", "I live in Lisbon.")], "Nice.") | ids)

    message = ParseDict(
        trace(lambda raw: base64.b64encode(raw).decode()), service.ExportTraceServiceRequest()
    )
    response = post(
        gzip.compress(message.SerializeToString()), PROTOBUF, **{"Content-Encoding": "gzip"}
    )
    assert (response.status_code, response["Content-Type"], response.content) == (
        200,
        PROTOBUF,
        b"",
    )
    assert post(trace(bytes.hex)).json() == {}
    assert typed() == [("me", "ab" * 16, "I live in Lisbon.")]


def test_spans_wait_for_their_root_which_says_whose_they_are(post):
    for part in (OUTER, INNER, TOOL):
        post(otlp(part))
    assert not Conversation.objects.exists()
    post(otlp(ROOT))
    assert typed() == [("ana", "trip", "Plan a trip.")]
    assert (Conversation.objects.get().tool_calls, TracePiece.objects.count()) == (1, 0)


@pytest.mark.parametrize("first", [[OUTER], [OUTER, INNER]])
def test_a_trace_that_falls_silent_is_stored_and_a_subagents_prompt_is_still_not_typed(
    post, run_jobs, first
):
    for parts in (first, [INNER], [TOOL, ROOT]):
        post(otlp(*parts))
        run_jobs()
    assert typed() == [("me", "t1", "Plan a trip.")]
    assert (Conversation.objects.get().tool_calls, TracePiece.objects.count()) == (1, 0)


def test_a_bound_token_reaches_only_its_person(post, person):
    other = chat_span("a", 0, [("user", "hi")], "Hi.", {"signoff.person": "bo"}, trace="t2")
    answer = post(otlp(OUTER, ROOT, other), person=person).json()
    assert answer["partialSuccess"]["rejectedSpans"] == "1"
    assert typed() == [("me", "trip", "Plan a trip.")]


def test_forgetting_reaches_waiting_spans_and_they_do_not_come_back(post, person, cli, run_jobs):
    post(otlp(OUTER))
    cli.json("forget", "--yes")
    assert not TracePiece.objects.exists()
    assert post(WHOLE).json()["partialSuccess"]["rejectedSpans"] == "1"
    run_jobs()
    assert (typed(), directory.find_person("me")) == ([], None)


def test_other_traces_are_ignored_and_missing_content_is_warned_of(post):
    assert post(otlp(span("a", 0, {"http.method": "GET"}, parent="x"))).json() == {}
    assert not TracePiece.objects.exists()
    warning = post(otlp(span("a", 0, {"gen_ai.operation.name": "chat"}))).json()["partialSuccess"]
    assert "CAPTURE_MESSAGE_CONTENT" in warning["errorMessage"]


@pytest.mark.parametrize(
    ("status", "body", "content_type", "headers"),
    [
        (401, WHOLE, "application/json", {"Authorization": ""}),
        (400, b"[" * 100_000, "application/json", {}),
        (400, b"\xff\xff", PROTOBUF, {}),
        (400, b"plain", PROTOBUF, {"Content-Encoding": "gzip"}),
        (413, gzip.compress(b" " * 2_000_000), PROTOBUF, {"Content-Encoding": "gzip"}),
        (415, b"x", "text/plain", {}),
    ],
    ids=lambda value: str(value) if isinstance(value, int) else "",
)
def test_a_bad_request_is_refused_with_its_cause(
    post, monkeypatch, status, body, content_type, headers
):
    monkeypatch.setenv("SIGNOFF_OTLP_MAX_REQUEST_MB", "1")
    response = post(body, content_type, **headers)
    assert (response.status_code, typed()) == (status, [])
    assert len(response.content) > 20
