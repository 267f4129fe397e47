import pytest

from conversations.transcript import Origin
from tests.conversations.formats.reading import (
    calls,
    codex,
    problems,
    said,
    statuses,
    transcripts,
    typed,
)


def uuid7(second):
    digits = f"{(1_772_355_600 + second) * 1000:012x}"
    return f"{digits[:8]}-{digits[8:]}-7000-8000-000000000000"


def item(text):
    return codex("response_item", type="message", role="user", content=[{"text": text}])


def turn(second, text):
    return [
        codex("event_msg", type="task_started", turn_id=uuid7(second)),
        item(text),
        codex("event_msg", type="user_message", message=text),
        codex("event_msg", type="agent_message", message="Done."),
        codex("response_item", type="message", role="assistant", content=[{"text": "Done."}]),
    ]


def call(name, arguments, output):
    return [
        codex("response_item", type="function_call", name=name, call_id=name, arguments=arguments),
        codex("response_item", type="function_call_output", call_id=name, output=output),
    ]


HEADER = codex("session_meta", id=uuid7(0), source="cli")
PARENT = [HEADER, *turn(1, "yes"), *turn(2, "yes")]


def fork(source):
    header = codex("session_meta", id=uuid7(10), forked_from_id=uuid7(0), source=source)
    return [header, *PARENT, *turn(11, "now test it")]


def test_each_message_counts_once_though_it_is_written_twice():
    assert (typed(PARENT), said(Origin.AGENT, PARENT)) == (["yes", "yes"], ["Done.", "Done."])


def test_a_forks_replay_belongs_to_its_parent_whichever_file_comes_first():
    assert typed(PARENT, fork("cli")) == typed(fork("cli"), PARENT) == ["yes", "yes", "now test it"]
    assert [each.id for each in transcripts(fork("cli"))] == [uuid7(0), uuid7(10)]


def test_a_subagents_file_holds_no_typing_and_takes_none_from_its_parent():
    child = fork({"subagent": "review"})
    assert typed(child) == []
    assert typed(child, PARENT) == typed(PARENT, child) == ["yes", "yes"]


def test_a_file_that_ends_between_a_prompt_and_its_event_gives_the_same_key():
    assert typed(PARENT[:8], PARENT) == ["yes", "yes"]


def test_injected_items_are_not_typed():
    injected = ["# AGENTS.md instructions for /x", "<new_wrapper>hi</new_wrapper>", "Warning: x"]
    assert typed([HEADER, *map(item, injected), *turn(1, "go")]) == ["go"]


def test_prompts_are_found_in_newer_events_and_with_no_events():
    message = {"type": "UserMessage", "content": [{"type": "text", "text": "go"}]}
    newer = [HEADER, item("go"), codex("event_msg", type="item_completed", item=message)]
    bare = [{"id": "r1", "timestamp": "2025-05-01", "instructions": None}, item("go")["payload"]]
    assert typed(newer) == typed(bare) == ["go"]


def test_the_desktop_apps_file_list_is_not_typed():
    text = (
        "\n# Files mentioned by the user:\n\n## a.png: /a.png\n\n## My request for Codex:\nfix it"
    )
    assert typed([HEADER, *turn(1, text)]) == ["fix it"]


@pytest.mark.parametrize(
    ("output", "status"),
    [
        ("Chunk ID: 1\nProcess exited with code 0\nOutput:\nProcess exited with code 1", "ok"),
        ("Exit code: 2\nWall time: 1\nOutput:\nno", "failed"),
        ('{"output": "no", "metadata": {"exit_code": 1}}', "failed"),
        ("apply_patch verification failed: no such lines", "failed"),
        ("exec command rejected by user", "refused"),
        ("aborted by user after 2s", "cancelled"),
    ],
)
def test_an_outcome_is_read_from_the_output(output, status):
    assert statuses([HEADER, *call("shell", "{}", output)]) == [status]


def test_a_slow_command_takes_the_outcome_that_a_later_poll_brings():
    start = call("exec_command", "{}", "Chunk ID: 1\nProcess running with session ID 7\nOutput:\na")
    poll = call(
        "write_stdin", '{"session_id": 7}', "Chunk ID: 2\nProcess exited with code 1\nOutput:\nb"
    )
    assert statuses([HEADER, *start]) == ["unknown"]
    assert statuses([HEADER, *start, *poll]) == ["failed", "ok"]
    assert calls([HEADER, *start, *poll])[0].output.endswith("b")


def test_an_interruption_is_one_harness_turn_and_cancels_open_calls():
    aborted = [item("<turn_aborted>x</turn_aborted>"), codex("event_msg", type="turn_aborted")]
    log = [HEADER, call("shell", "{}", "")[0], *aborted]
    assert (len(said(Origin.HARNESS, log)), statuses(log)) == (1, ["cancelled"])


def test_the_output_of_exec_is_declined_with_the_way_out():
    printed = [
        {"type": "thread.started", "thread_id": uuid7(0)},
        {"type": "item.completed", "item": {"id": "item_0", "type": "agent_message", "text": "Hi"}},
    ]
    (problem,) = problems(printed)
    assert "codex exec --json" in problem.reason and "~/.codex/sessions" in problem.reason
