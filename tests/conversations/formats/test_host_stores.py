"""Stores in the shapes that OpenClaw, OpenCode and Gemini CLI write."""

import hashlib
import json
import sqlite3
from contextlib import closing

import pytest
import zstandard

from conversations import formats
from conversations.transcript import Origin
from tests.conversations.formats.reading import (
    AT,
    calls,
    claude,
    pi,
    problems,
    results,
    said,
    statuses,
    transcripts,
    typed,
)

OPENCLAW = """
    CREATE TABLE session_windows (session_id, session_key, spawned_by, chat_type);
    CREATE TABLE transcript_events (session_id, seq, event_json, event_zstd);
"""
OPENCODE = """
    CREATE TABLE session (id, parent_id, directory, title, permission, time_created);
    CREATE TABLE message (id, session_id, time_created, data);
    CREATE TABLE part (id, message_id, session_id, data);
"""
NOW = 1_772_355_600_000


def read(path):
    with path.open("rb") as stream:
        return list(formats.read(stream, str(path)))


def database(schema, **tables):
    with closing(sqlite3.connect(":memory:")) as made:
        made.executescript(schema)
        for table, rows in tables.items():
            for row in rows:
                made.execute(f"INSERT INTO {table} VALUES ({','.join('?' * len(row))})", row)
        made.commit()
        return made.serialize()


def openclaw(*events, key="agent:main:main", spawned_by=None, chat="direct"):
    rows = [
        ("s1", seq, *((None, event) if isinstance(event, bytes) else (json.dumps(event), None)))
        for seq, event in enumerate([{"type": "session", "id": "s1", "cwd": "/work"}, *events])
    ]
    windows = [("s1", key, spawned_by, chat), ("empty", key, None, None)]
    return database(OPENCLAW, session_windows=windows, transcript_events=reversed(rows))


def packed(event):
    return zstandard.compress(json.dumps(event).encode())


def test_openclaws_events_are_read_in_order_whether_compressed_or_not():
    store = openclaw(packed(pi("user", "I live in Graz.")), pi("user", "And in Linz."))
    (found,) = results(store)
    assert (found.id, found.agent, found.cwd) == ("s1", "openclaw", "/work")
    assert typed(store) == ["I live in Graz.", "And in Linz."]


@pytest.mark.parametrize("event", [b"not zstd", packed(pi("user", "x" * 20_000_000))])
def test_an_event_that_cannot_be_unpacked_is_reported_and_costs_only_itself(event):
    store = openclaw(event, pi("user", "Still here."))
    assert [each.reason for each in problems(store)] == ["Event 1 of session s1 is damaged."]
    assert typed(store) == ["Still here."]


@pytest.mark.parametrize("window", [{"key": "agent:main:cron:1"}, {"spawned_by": "agent:main"}])
def test_nobody_types_in_a_session_that_openclaw_started(window):
    assert said(Origin.HARNESS, openclaw(pi("user", "Check mail."), **window)) == ["Check mail."]


def test_a_message_in_an_openclaw_group_names_its_sender():
    store = openclaw(pi("user", "I am vegan.", __openclaw={"senderName": "Bo"}), chat="group")
    assert transcripts(store)[0].turns[0].sender == "Bo"


def test_a_store_with_no_conversation_yet_is_healthy_and_another_database_is_not():
    assert results(database(OPENCLAW)) == results(database(OPENCODE)) == []
    assert "holds no conversations" in problems(database("CREATE TABLE cats (name)"))[0].reason


def test_a_store_that_is_in_use_is_read_with_its_log(tmp_path):
    path = tmp_path / "openclaw-agent.sqlite"
    path.write_bytes(openclaw())
    with closing(sqlite3.connect(path, isolation_level=None)) as writer:
        writer.execute("PRAGMA journal_mode = WAL")
        event = json.dumps(pi("user", "Just now."))
        writer.execute("INSERT INTO transcript_events VALUES ('s1', 1, ?, NULL)", (event,))
        found = [each for file in sorted(tmp_path.iterdir()) for each in read(file)]
    assert [turn.text for each in found for turn in each.turns] == ["Just now."]


def opencode(*messages, name="ses_1", parent=None, permission=None):
    return database(
        OPENCODE,
        session=[(name, parent, "/work/shop", "Cart", json.dumps(permission), NOW)],
        message=[
            (f"{name}m{n}", name, NOW + n, json.dumps(info))
            for n, (info, *_) in enumerate(messages)
        ],
        part=[
            (f"{name}p{n}{k}", f"{name}m{n}", name, json.dumps(part))
            for n, (_, *parts) in enumerate(messages)
            for k, part in enumerate(parts)
        ],
    )


USER, AGENT = {"role": "user"}, {"role": "assistant"}


def text(words, **fields):
    return {"type": "text", "text": words, **fields}


def tool(status, name="bash", **state):
    return {"type": "tool", "tool": name, "callID": "c1", "state": {"status": status, **state}}


def test_opencode_keeps_what_it_added_to_a_prompt_apart():
    store = opencode(
        (USER, text("1: I am a file", synthetic=True), text("Use pnpm.")),
        (AGENT, {"type": "reasoning", "text": "Hm."}, text("Done.")),
        (AGENT | {"summary": True}, text("So far.")),
    )
    (found,) = transcripts(store)
    assert (found.agent, found.cwd, found.headless) == ("opencode", "/work/shop", False)
    assert [turn.origin.value for turn in found.turns] == ["typed", "harness", "agent", "summary"]


def test_opencodes_calls_end_as_they_did_and_the_persons_replies_are_typed():
    refusal = "The user rejected permission to use this with the following feedback: Use rg."
    questions = {"questions": [{"options": [{"label": "Yes"}]}] * 2}
    store = opencode(
        (AGENT, tool("completed", output="no", metadata={"exit": 2})),
        (AGENT, tool("completed", output="Error: a line of a file")),
        (AGENT, tool("error", error=refusal)),
        (AGENT, tool("error", error="Tool execution aborted")),
        (AGENT, tool("running")),
        (
            AGENT,
            tool(
                "completed", "question", input=questions, metadata={"answers": [["Yes"], ["Ask"]]}
            ),
        ),
    )
    assert statuses(store) == ["failed", "ok", "refused", "cancelled", "unknown", "ok"]
    assert typed(store) == ["Use rg.", "Ask"]


def test_a_reply_that_is_still_being_written_is_stored_once():
    early = opencode((USER, text("Hi.")), (AGENT, text("Hel", time={"start": 1}), tool("pending")))
    late = opencode(
        (USER, text("Hi.")),
        (AGENT, text("Hello.", time={"start": 1, "end": 2}), tool("running", input={"a": 1})),
    )
    assert said(Origin.AGENT, early, late) == ["Hello."]
    assert [call.arguments for call in calls(early)] == []


def test_an_opencode_fork_and_an_export_repeat_no_turn():
    info = {"role": "user", "time": {"created": NOW}}
    export = {"info": {"id": "ses_1"}, "messages": [{"info": info, "parts": [text("Hi.")]}]}
    copies = (opencode((USER, text("Hi.")), name=name) for name in ("ses_1", "ses_2"))
    assert typed([export]) == typed([export], *copies) == ["Hi."]


def test_opencode_run_is_headless_and_a_subagents_prompt_is_not_typed():
    rules = [{"permission": "question", "action": "deny"}]
    run = opencode((USER, text('"Say \\"hi\\""')), permission=rules)
    assert (typed(run), transcripts(run)[0].headless) == (['Say "hi"'], True)
    assert typed(opencode((USER, text("Look around.")), parent="ses_0")) == []


def gemini(name, kind, words, **fields):
    return {"id": name, "type": kind, "timestamp": AT, "content": [{"text": words}], **fields}


@pytest.mark.parametrize("as_list", [False, True])
def test_geminis_compression_neither_drops_nor_doubles_a_turn(as_list):
    before = [
        {"sessionId": "m1", "startTime": AT},
        gemini("1", "user", "Use tabs."),
        gemini("2", "gemini", "Done.", model="m"),
        gemini("3", "user", "Go on."),
        gemini("4", "gemini", "Done.", model="m"),
    ]
    copies = [
        gemini("5", "user", "Thinking it over.\n<state_snapshot>Tabs</state_snapshot>"),
        gemini("6", "gemini", "Got it."),
        gemini("7", "user", "Go on.<hook_context>Approved items</hook_context>"),
        gemini("8", "gemini", "Done."),
    ]
    patched = [*copies, {"$patch": {"removeIds": list("1234")}}]
    compression = [{"$set": {"messages": copies}}] if as_list else patched
    log = [*before, *compression, gemini("9", "user", "Go on.")]
    assert typed(log) == typed(before, log) == ["Use tabs.", "Go on.", "Go on."]
    assert (said(Origin.AGENT, log), len(said(Origin.SUMMARY, log))) == (["Done."] * 2, 1)


@pytest.fixture
def chat(tmp_path):
    file = tmp_path / ".gemini/tmp/shop/chats/session.jsonl"
    file.parent.mkdir(parents=True)
    header = {"sessionId": "m1", "projectHash": hashlib.sha256(b"/work/shop").hexdigest()}
    file.write_text(f"{json.dumps(header)}\n{json.dumps(gemini('1', 'user', 'Hi.'))}")
    return file


def test_a_gemini_project_is_named_by_the_path_that_has_its_hash(chat, tmp_path):
    assert read(chat)[0].project.startswith("folder-")
    listed = {"projects": {"/old/shop": "shop", "/work/shop": "shop-1"}}
    (tmp_path / ".gemini/projects.json").write_text(json.dumps(listed))
    (found,) = read(chat)
    assert (found.project, found.cwd, found.headless) == ("", "/work/shop", False)


@pytest.mark.parametrize(
    ("log", "headless"),
    [(None, True), ('[{"sessionId": "m0"}]', True), ('[{"sessionId": "m1"}]', False), ("", False)],
)
def test_a_gemini_conversation_is_headless_if_its_prompts_were_not_logged(chat, log, headless):
    (chat.parents[1] / ".project_root").write_text("/work/shop")
    if log is not None:
        (chat.parents[1] / "logs.json").write_text(log)
    assert (read(chat)[0].cwd, read(chat)[0].headless) == ("/work/shop", headless)


def test_claude_codes_logged_requests_are_bookkeeping_and_a_new_kind_of_message_is_not():
    message = {"role": "user", "content": "Hi."}
    logged = {"type": "api-request-blob", "sessionId": "s1", "hash": "a", "message": message}
    assert problems([claude("user", "Hi."), logged]) == []
    assert len(problems([claude("user", "Hi."), claude("user", "Hi.") | {"type": "voice"}])) == 1


def test_openclaws_owner_is_one_person_on_every_channel():
    marks = [{"senderId": each, "senderIsOwner": True} for each in ("42", "+4366")]
    (found,) = transcripts(openclaw(*(pi("user", "Hi.", __openclaw=each) for each in marks)))
    assert [turn.sender for turn in found.turns] == ["", ""]
