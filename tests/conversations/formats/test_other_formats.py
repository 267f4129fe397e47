import json
import sqlite3

import pytest

from conversations import formats
from conversations.transcript import Origin
from tests.conversations.formats.reading import (
    AT,
    EXAMPLES,
    assistant,
    chat_span,
    chatgpt,
    otlp,
    pi,
    problems,
    said,
    span,
    statuses,
    transcripts,
    turns,
    typed,
    user,
)

SESSION = {"type": "session", "id": "p1"}


def senders(file):
    return [(turn.sender, turn.text) for turn in turns(file) if turn.origin is Origin.TYPED]


def from_chat(text, header="Conversation info (untrusted metadata):", **metadata):
    return pi("user", f"{header}\n```json\n{json.dumps(metadata)}\n```\n\n{text}")


@pytest.mark.parametrize(
    "message",
    [
        pi("user", "[Mon 2026-01-02 10:00 UTC] I like tea."),
        pi("user", "[Telegram Ana id:42 2026-01-02 10:00 UTC] I like tea.\n[message_id: 7]"),
        pi("user", "System: [2026-01-02 10:00] Exec completed\n\nI like tea."),
        from_chat("[Mon 2026-01-02 10:00 UTC] I like tea.", sender="ana"),
        from_chat(
            "<active_memory_plugin>Likes coffee.</active_memory_plugin>\nI like tea.",
            header="[Mon 2026-01-02 10:00 UTC] Conversation info: ⟦openclaw:ctx⟧",
            sender={"id": "1"},
        ),
        pi(
            "user",
            'Replied message (untrusted, for context):\n```json\n{"body": "Bo"}\n```\nI like tea.',
        ),
    ],
)
def test_openclaws_envelope_is_not_typed(message):
    assert senders([SESSION, message]) == [("", "I like tea.")]
    assert transcripts([SESSION, message])[0].agent == "openclaw"


@pytest.mark.parametrize(
    "entries",
    [
        [pi("user", "[Mon 2026-01-02 10:00 UTC] Read HEARTBEAT.md if it exists. Follow it.")],
        [pi("user", "[OpenClaw heartbeat poll]")],
        [pi("user", "Anything for me?"), pi("assistant", "HEARTBEAT_OK")],
        [pi("user", "[cron:1 digest] I want a digest.")],
        [pi("user", "System: [2026-01-02 10:00] Exec failed")],
        [pi("user", "[Subagent Context] You are a subagent."), pi("user", "I need a report.")],
        [pi("user", "I need a report.", provenance={"kind": "inter_session"})],
    ],
)
def test_heartbeat_cron_and_subagent_prompts_are_never_typed(entries):
    assert typed([SESSION, *entries]) == []
    assert said(Origin.HARNESS, [SESSION, *entries])


def test_each_sender_of_a_group_keeps_their_own_words_even_under_a_borrowed_name():
    history = "Chat history since last reply: ⟦openclaw:ctx⟧\n#1 Mo: I am vegan.\n\n"
    log = [
        SESSION,
        from_chat(history + "I run.", sender_id="1", sender="Ana"),
        from_chat("I swim.", sender_id="2", sender="Ana"),
    ]
    assert senders(log) == [("Ana", "I run."), ("Ana (2)", "I swim.")]


def test_the_first_to_speak_in_a_group_is_not_taken_for_the_person():
    log = [SESSION, from_chat("I run.", sender="Bo", is_group_chat=True)]
    assert senders(log) == [("Bo", "I run.")]


def test_a_pi_fork_repeats_its_parents_keys_and_mirrored_replies_are_dropped():
    entry = pi("user", "go") | {"timestamp": AT}
    fork = [{"type": "session", "id": "p2"}, entry | {"id": "0a1b2c3d"}]
    mirror = pi("assistant", "Sent.", model="delivery-mirror")
    assert [turn.text for turn in turns([SESSION, entry, mirror], fork)] == ["go"]


def test_a_gemini_log_is_replayed():
    def message(name, text):
        return {"id": name, "type": "user", "content": text}

    log = [
        EXAMPLES["gemini-cli"][0],
        {"$set": {"messages": [message("1", "one")]}},
        *(message("2", "undone"), message("3", "undone too"), {"$rewindTo": "2"}),
        *(message("4", "draft"), message("4", "two"), message("5", "System: Please continue.")),
        message(
            "6",
            [
                {"text": "see @a"},
                {"text": "--- Content from referenced files ---"},
                {"text": "I am Bo"},
            ],
        ),
    ]
    assert typed(log) == ["one", "two", "see @a"]


def test_a_gemini_command_with_an_exit_code_failed_whatever_its_status():
    result = [{"functionResponse": {"response": {"output": "Output: no\nExit Code: 1"}}}]
    call = {"name": "run_shell_command", "status": "success", "result": result}
    message = {"id": "1", "type": "gemini", "toolCalls": [call]}
    assert statuses([{"sessionId": "m1", "projectHash": "a", "messages": [message]}]) == ["failed"]


def test_chatgpt_keeps_the_branch_on_screen_without_citation_marks():
    chat = chatgpt(("user", "Where?"), ("assistant", "Lisbon【1†source】.\ue200cite\ue202t0\ue201"))
    chat["mapping"]["edit"] = {"parent": "root", "message": chat["mapping"]["n0"]["message"]}
    assert [turn.text for turn in turns([chat])] == ["Where?", "Lisbon."]


def test_a_chatgpt_tree_with_a_loop_or_no_current_node_is_read():
    looped = chatgpt(("user", "a"), ("user", "b"))
    looped["mapping"]["root"]["parent"] = "n1"
    assert typed([looped]) == typed([chatgpt(("user", "a"), ("user", "b"), current_node="x")])


def test_a_chat_marked_do_not_remember_is_left_out_and_reported():
    file = [chatgpt(("user", "secret"), is_do_not_remember=True), chatgpt(("user", "hi"), id="g2")]
    assert typed(file) == ["hi"]
    assert "is_do_not_remember" in problems(file)[0].reason


def test_custom_instructions_count_once_across_chats():
    content = {
        "content_type": "user_editable_context",
        "user_profile": "The user says: ```I teach.```",
    }
    chats = [chatgpt(("user", "", {"content": content}), id=name) for name in "ab"]
    assert typed(chats) == ["I teach."]


def test_claude_ai_attachments_are_pasted_and_abandoned_branches_are_dropped():
    messages = [
        {"uuid": "1", "sender": "human", "text": "a", "attachments": [{"extracted_content": "CV"}]},
        {"uuid": "2", "sender": "human", "text": "kept", "parent_message_uuid": "1"},
        {"uuid": "3", "sender": "human", "text": "dropped", "parent_message_uuid": "1"},
    ]
    file = [{"uuid": "a1", "chat_messages": messages, "current_leaf_message_uuid": "2"}]
    assert (typed(file), said(Origin.PASTED, file)) == (["a", "kept"], ["CV"])


def hermes(source, *messages):
    return [{"id": "h1", "source": source, "system_prompt": "", "messages": list(messages)}]


def test_hermes_leaves_out_rewound_rows_and_machine_prompts():
    origin = 'Gateway message origin (JSON data):\n{"platform": "slack"}\n\nI run.'
    rows = [user("undone", active=0), user("[Cron delivery: x] hi"), user(origin)]
    rows += [
        user('\0json:[{"type": "text", "text": "I swim."}]'),
        assistant("[CONTEXT COMPACTION] x"),
    ]
    assert typed(hermes("cli", *rows)) == ["I run.", "I swim."]
    assert said(Origin.SUMMARY, hermes("cli", *rows)) == ["[CONTEXT COMPACTION] x"]
    assert typed(hermes("cron", user("I run.")), hermes("subagent", user("I swim."))) == []


def test_hermes_names_the_speakers_of_a_shared_chat():
    file = hermes("discord", user("[Ana] I run."), user("[Bo] I swim."))
    assert senders(file) == [("Ana", "I run."), ("Bo", "I swim.")]


def test_hermess_database_is_read_while_it_is_open_and_as_an_upload(tmp_path):
    path = tmp_path / "state.db"
    database = sqlite3.connect(path)
    database.executescript(
        """PRAGMA journal_mode = WAL;
        CREATE TABLE sessions (id, source); CREATE TABLE messages (id, session_id, role, content);
        INSERT INTO sessions VALUES ('h1', 'cli');
        INSERT INTO messages VALUES (1, 'h1', 'user', 'I run.');"""
    )
    with path.open("rb") as stream:
        (live,) = formats.read(stream, "state.db")
    database.close()
    assert [live] == transcripts(path.read_bytes())
    assert (live.agent, live.turns[0].text) == ("hermes", "I run.")


def test_atif_types_only_the_task_of_the_top_trajectory():
    def trajectory(*texts, **fields):
        steps = [{"source": "user", "message": text} for text in texts]
        return {"schema_version": "ATIF-v1.7", "steps": steps, **fields}

    template = "You are an agent.\nTask Description:\nMake a file.\n\nCurrent terminal state:\n$"
    child = trajectory("I delegate this.", trajectory_id="child")
    top = trajectory(template, "Copied.", session_id="f1", subagent_trajectories=[child])
    top["steps"][1]["is_copied_context"] = True
    assert typed([top]) == ["Make a file."]
    assert [each.id for each in transcripts([top])] == ["f1", "child"]


@pytest.mark.parametrize("extra", [{"gen_ai.conversation.id": "c1"}, {}])
def test_spans_out_of_order_that_repeat_the_history_give_each_turn_once(extra):
    history = [("user", "yes"), ("assistant", "Sure?"), ("user", "yes")]
    spans = [
        chat_span("c", 5, history, "Done.", extra, trace="t2"),
        chat_span("a", 0, history[:1], "Sure?", extra),
        chat_span("b", 0, history[:1], "Sure?", extra, parent="a"),
    ]
    (found,) = transcripts([otlp(*spans)])
    assert [turn.text for turn in found.turns] == ["yes", "Sure?", "yes", "Done."]


def test_a_nested_agents_prompt_is_not_typed():
    spans = [
        chat_span("a", 0, [("user", "Plan a trip.")], "OK."),
        span("b", 1, {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "ask"}),
        chat_span("c", 2, [("user", "I need flights.")], "Here.", parent="b"),
        chat_span("d", 3, [("user", "I need hotels.")], "Here.", {"gen_ai.agent.name": "hotels"}),
    ]
    assert typed([otlp(*spans)]) == ["Plan a trip."]


def test_several_users_traces_are_kept_apart_and_one_users_are_the_importers():
    spans = [chat_span("a", 0, [("user", "hi")], "Hi.", {"user.id": u}, trace=u) for u in "xy"]
    assert [each.person for each in transcripts([otlp(*spans)])] == ["x", "y"]
    assert [each.person for each in transcripts([otlp(spans[0])])] == [""]


@pytest.mark.parametrize(
    "attributes",
    [
        {"gen_ai.prompt.0.role": "user", "gen_ai.prompt.0.content": "hi"},
        {"llm.input_messages.0.message.role": "user", "llm.input_messages.0.message.content": "hi"},
        {
            "gcp.vertex.agent.llm_request": {
                "contents": [{"role": "user", "parts": [{"text": "hi"}]}]
            }
        },
    ],
)
def test_each_convention_for_span_content_is_read(attributes):
    assert typed([otlp(span("a", 0, attributes))]) == ["hi"]


def test_spans_with_no_content_say_how_to_record_it():
    (problem,) = problems([otlp(span("a", 0, {"gen_ai.operation.name": "chat"}))])
    assert "CAPTURE_MESSAGE_CONTENT" in problem.reason
