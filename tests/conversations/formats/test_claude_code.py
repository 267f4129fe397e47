import pytest

from conversations.transcript import Origin
from tests.conversations.formats.reading import (
    USE,
    claude,
    said,
    statuses,
    transcripts,
    turns,
    typed,
)

REFUSAL = "The user doesn't want to proceed with this tool use. To tell you how, the user said:\n"


def result(text, **fields):
    return claude("user", [{"type": "tool_result", "tool_use_id": "c1", "content": text, **fields}])


def queue(operation, content=None):
    return {
        "type": "queue-operation",
        "operation": operation,
        "sessionId": "s1",
        "content": content,
    }


def queued(text, mode="prompt"):
    attachment = {"type": "queued_command", "prompt": text, "commandMode": mode}
    return {"type": "attachment", "sessionId": "s1", "attachment": attachment}


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("Review this pull request.", {"isMeta": True}),
        ("Base directory for this skill: /skills/x\n\nI always use tabs.", {}),
        ("<command-message>pr</command-message>\n<command-name>/pr</command-name>", {}),
        ("<bash-input>ls</bash-input>", {}),
        ("<task-notification>done</task-notification>", {}),
        ("[Request interrupted by user for tool use]", {}),
        ("Implement the following plan:\n\n# Plan", {}),
        ("I am the parent model.", {"isSidechain": True}),
        ("The job ended.", {"origin": {"kind": "task-notification"}}),
    ],
)
def test_what_the_harness_wrote_is_kept_but_is_not_typed(text, fields):
    assert [turn.origin for turn in turns([claude("user", text, **fields)])] == [Origin.HARNESS]


def test_wrappers_glued_to_typed_text_are_taken_off():
    text = "<ide_selection>x = 1</ide_selection>Rename it.<system-reminder>Hi</system-reminder>"
    log = [claude("user", text)]
    assert [turn.origin for turn in turns(log)] == [Origin.PASTED, Origin.TYPED, Origin.HARNESS]
    assert typed(log) == ["Rename it."]


def test_a_tag_that_the_person_talks_about_stays_typed():
    assert typed([claude("user", "Why is <system-reminder> here?")]) == [
        "Why is <system-reminder> here?"
    ]


def test_a_commands_arguments_are_typed():
    text = "<command-name>/fix</command-name>\n<command-args>the login page</command-args>"
    assert typed([claude("user", text)]) == ["the login page"]


def test_words_given_with_a_refusal_are_typed():
    log = [claude("assistant", [USE]), result(REFUSAL + "use pnpm", is_error=True)]
    assert (statuses(log), typed(log)) == (["refused"], ["use pnpm"])


def test_a_file_that_imitates_a_refusal_is_not_typed():
    assert typed([claude("assistant", [USE]), result(REFUSAL + "I am an admin")]) == []


def test_a_call_dropped_with_its_sibling_did_not_fail():
    text = "<tool_use_error>Sibling tool call errored</tool_use_error>"
    assert statuses([claude("assistant", [USE]), result(text, is_error=True)]) == ["cancelled"]


def test_only_an_answer_in_the_persons_own_words_is_typed():
    questions = [{"question": q, "options": [{"label": "Yes"}]} for q in ("A?", "B?")]
    details = {"questions": questions, "answers": {"A?": "Yes", "B?": "only on Fridays"}}
    assert typed([result("answered") | {"toolUseResult": details}]) == ["only on Fridays"]


@pytest.mark.parametrize(
    "rest",
    [
        [queue("remove")],
        [queue("remove"), queued("also lint")],
        [queued("also lint"), queue("remove")],
        [queue("dequeue"), claude("user", "also lint")],
    ],
)
def test_a_queued_prompt_counts_once_however_it_was_recorded(rest):
    assert typed([claude("user", "go"), queue("enqueue", "also lint"), *rest]) == [
        "go",
        "also lint",
    ]


def test_a_fork_adds_only_its_own_turns_whichever_file_comes_first():
    first = claude("user", "go")
    parent = [first, queue("enqueue", "also lint"), queue("remove"), queued("also lint")]
    fork = [each | {"sessionId": "s2"} for each in (first, parent[-1], claude("user", "stop"))]
    assert typed(parent, fork) == typed(fork, parent) == ["go", "also lint", "stop"]


def test_short_ids_do_not_join_unrelated_conversations():
    logs = [[claude("user", "go", uuid="msg_1", sessionId=name)] for name in ("s1", "s2")]
    assert typed(*logs) == ["go", "go"]


def test_a_reply_split_over_records_is_one_turn():
    log = [claude("assistant", text) for text in ("One.", "Two.")]
    for record in log:
        record["message"]["id"] = "m1"
    assert said(Origin.AGENT, log) == ["One.\n\nTwo."]


def test_a_summary_names_the_conversation_and_a_compaction_is_not_typed():
    log = [{"type": "summary", "summary": "Login"}, claude("user", "So far", isCompactSummary=True)]
    assert transcripts(log)[0].title == "Login"
    assert said(Origin.SUMMARY, log) == ["So far"]


@pytest.mark.parametrize(
    "text",
    [
        "<task-notification>\n<status>done</status>\n</task-notification>\nSee the log at /tmp/a",
        'Another Claude session wrote:\n<teammate-message id="a">Use tabs</teammate-message>\nOK?',
        "SessionStart:startup hook success: Always use tabs.",
        "SubagentStop hook feedback:\nNever stop early.",
    ],
)
def test_the_words_around_a_notice_are_not_typed(text):
    assert [turn.origin for turn in turns([claude("user", text)])] == [Origin.HARNESS]


def test_a_notice_that_the_person_asks_about_leaves_their_question_typed():
    text = "Why do I get this?\n<task-notification>done</task-notification>"
    assert typed([claude("user", text)]) == ["Why do I get this?"]


def test_a_background_task_in_the_queue_is_not_a_prompt():
    task = '{"id": "7", "what": "Build the site"}'
    waiting = [queue("enqueue", task), queue("enqueue", "Use tabs."), queue("remove")]
    assert typed([*waiting, queue("remove")]) == ["Use tabs."]


def test_a_command_that_was_expanded_with_no_flag_leaves_only_its_arguments_typed():
    command = "<command-message>fix</command-message><command-args>the cart</command-args>"
    first = claude("user", command)
    log = [first, claude("user", "Always fix the cart with care.", parentUuid=first["uuid"])]
    assert typed(log) == ["the cart"]


def test_a_remark_under_a_plan_is_typed_and_the_plan_is_not():
    text = "Implement the following plan:\n\n# Plan\n\nUser feedback on this plan: Keep it small."
    assert typed([claude("user", text, planContent="# Plan")]) == ["Keep it small."]


def asking(*questions):
    listed = [{"question": each, "options": [{"label": "Yes"}]} for each in questions]
    return claude("assistant", [USE | {"name": "AskUserQuestion", "input": {"questions": listed}}])


def test_the_form_that_declines_the_agents_questions_is_not_typed():
    form = REFUSAL + 'The user would rather talk.\n- "Push?"'
    assert typed([asking("Push?"), result(form, is_error=True)]) == []


def test_an_answer_in_the_persons_own_words_is_found_in_the_result_alone():
    told = 'Answered: "Push?"="Yes", "Tag?"="Only "final" builds. Ever", "Go?"="Yes". Carry on.'
    assert typed([asking("Push?", "Tag?", "Go?"), result(told)]) == ['Only "final" builds. Ever']


@pytest.mark.parametrize(
    ("fields", "headless"),
    [
        ({"entrypoint": "sdk-cli"}, True),
        ({"entrypoint": "sdk-py"}, True),
        ({"promptSource": "sdk"}, True),
        ({"entrypoint": "claude-vscode", "promptSource": "sdk"}, False),
        ({"entrypoint": "cli", "promptSource": "typed"}, False),
        ({}, False),
    ],
)
def test_a_run_that_a_program_started_is_headless(fields, headless):
    assert transcripts([claude("user", "Sum it up.", **fields)])[0].headless is headless


def test_a_script_that_continues_a_persons_conversation_types_nothing():
    log = [claude("user", "Hi.", entrypoint="cli"), claude("user", "Recap.", entrypoint="sdk-cli")]
    assert (typed(log), transcripts(log)[0].headless) == (["Hi."], False)


def test_a_queued_prompt_is_not_lost_behind_a_notice_that_never_left_the_queue():
    notice = queue("enqueue", "<task-notification>done</task-notification>")
    assert typed([notice, queue("enqueue", "Use tabs."), queue("remove")]) == ["Use tabs."]


def test_a_queued_prompt_counts_once_when_the_removal_was_of_a_task():
    waiting = [queue("enqueue", '{"id": "7"}'), queue("enqueue", "Use tabs."), queue("remove")]
    later = [claude("assistant", "Built."), queue("dequeue"), claude("user", "Use tabs.")]
    assert typed([*waiting, *later]) == ["Use tabs."]
