"""Every public sample against the counts that come with it, and why any count differs."""

import csv
from collections import Counter

from conversations.transcript import Origin
from tests.conversations.formats.reading import calls, problems, transcripts, turns, typed

# How many more typed turns are read than the table counts.
TYPED = {
    # Words typed when refusing a call, and prompts typed while the agent worked.
    "d0161e0df1cb-0.jsonl": 6,
    "c7f7b48fb868-0.jsonl": 4,
    "4de153fa6df6-0.jsonl": 1,
    "bb781d6f3a8e-0.jsonl": 1,
    "7033bba9319c-0.jsonl": 1,
    "7033bba9319c-2.jsonl": 1,
    "002f876fb8bb-1.jsonl": 1,
    "3ab7999b3055-0.jsonl": 1,
    # A slash command's arguments, and a message whose content is a list of bare strings.
    "edge_cases.jsonl": 2,
    # "Operation stopped by hook:" is the harness speaking.
    "54bb2ec87cc8-0.jsonl": -1,
    "8cfa910f8ef9-4.jsonl": -2,
    # The same placeholder text in two events with no reply between them.
    "codex/jazzyalex__agent-sessions/small.jsonl": -1,
    # Custom instructions are the person's words, counted once across all chats.
    "gpt_example.json": 1,
    "native-conversation-v1.json": 1,
    # Written by another agent, or by a framework passing on a tool's image.
    "gemini-sample.json": -1,
    "image_url_tool_response.json": -1,
    "harbor_terminus2_sub_answers.json": -1,
    "harbor_terminus2_sub_questions.json": -1,
    "harbor_terminus2_sub_summary.json": -1,
    "harbor_terminus2_summarization.json": -1,
    # A rewound row.
    "hermes/letta-ai__trajectory/cleanup.json": -1,
}
CALLS = {
    # Replayed or copied from another file.
    "edee273e9e3b-2.jsonl": -74,
    "harbor_terminus2_sub_answers.json": -2,
    "harbor_terminus2_sub_summary.json": -2,
    # Calls that the server runs: web search, tool search and image generation.
    "codex/jazzyalex__agent-sessions/small.jsonl": 3,
}
# The table counts refused and cancelled calls as errors. These are the other differences.
ERRORS = {
    "edee273e9e3b-2.jsonl": -3,
    # Failures with no error flag: "spawn failed", an exit code, an MCP result.
    "1a1fb1d80eaf-1.jsonl": 1,
    "gemini-sample.json": 1,
    "codex/jazzyalex__agent-sessions/small.jsonl": 2,
    # Calls in an aborted reply, which never ran, count as cancelled.
    "before-compaction.jsonl": 5,
    "large-session.jsonl": 2,
}
CONVERSATIONS = {"claude_example.json": -84, "v17_embedded_subagents.json": 1}


def difference(table, file):
    return sum(count for name, count in table.items() if file.endswith(f"/{name}"))


def test_every_sample_agrees_with_its_counts_apart_from_the_stated_differences(shared_data):
    with (shared_data / "files.tsv").open(encoding="utf-8") as table:
        rows = [r for r in csv.DictReader(table, delimiter="\t") if r["conversations"]]
    assert len(rows) > 100
    for row in rows:
        found = transcripts((shared_data / row["file"]).read_bytes())
        every = {turn.key: turn for each in found for turn in each.turns}.values()
        ended = Counter(turn.call.status.value for turn in every if turn.call)
        for column, count, table in (
            ("conversations", len({each.id for each in found}), CONVERSATIONS),
            ("typed_turns", sum(turn.origin is Origin.TYPED for turn in every), TYPED),
            ("tool_calls", ended.total(), CALLS),
            ("tool_errors", ended["failed"] + ended["refused"] + ended["cancelled"], ERRORS),
        ):
            if row[column] != "n/a":
                expected = int(row[column]) + difference(table, row["file"])
                assert count == expected, (row["file"], column)


def test_real_forks_and_longer_copies_add_only_what_is_new(shared_data):
    def sample(name):
        return next((shared_data / "transcripts").rglob(f"{name}.jsonl")).read_bytes()

    short, long = sample("2c1a2a1e88ce-0"), sample("ba59c426c910-0")
    assert turns(short, long) == turns(long)
    parent, fork = sample("1a1fb1d80eaf-1"), sample("edee273e9e3b-2")
    assert typed(fork, parent) == typed(parent)
    assert len(calls(fork, parent)) == len(calls(parent)) + 3
    one, other = sample("7033bba9319c-0"), sample("7033bba9319c-2")
    assert len(turns(one, other)) == len(turns(one)) + len(turns(other))


def test_every_tau_bench_run_is_a_conversation_with_an_outcome(shared_data):
    data = (shared_data / "eval/tau_bench_airline.json").read_bytes()
    found = transcripts(data)
    assert (len({each.id for each in found}), problems(data)) == (100, [])
    assert {each.succeeded for each in found} == {True, False}
