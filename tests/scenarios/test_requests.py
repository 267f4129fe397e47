import pytest

from conversations.transcript import Origin, ToolCall, Turn
from foundation.ids import new_id
from scenarios.actions import actions
from scenarios.discovery import playbooks, titles
from scenarios.discovery.openings import openings
from scenarios.requests import gist, is_request
from tests.helpers import reply, shell


@pytest.mark.parametrize(
    "text",
    [
        "yes, do that",
        "ok go ahead",
        "Sounds good, thanks!",
        "please continue",
        "do it",
        "ship it",
        "Great, let's do that",
        "go ahead and do it",
        "try again",
        "thank you so much",
        "No, the other one",
        "hello",
        "/clear",
        "好的，就这样做",
        "继续",
        "Read HEARTBEAT.md if it exists. If nothing needs attention, reply HEARTBEAT_OK.",
        "[cron:7f3 daily digest] Summarise the inbox",
        "$ make test\nsrc/a.c:3:1: error: expected ';'",
        "",
    ],
)
def test_replies_machine_prompts_and_pasted_output_are_not_requests(text):
    assert not is_request(text)


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        ("Hi there! Could you please fix the lint?", "fix the lint"),
        ("I'd like to book a flight from New York to Oslo on May 20th.", "book a flight"),
        ("[Mon 09:00 UTC] what's on my calendar", "what's on my calendar"),
        ("Review this pull request https://example.com/a/b/pull/7", "Review this pull request"),
        ("It broke.\n```\nTraceback\n```\nPlease debug the importer.", "debug the importer"),
        ("Please cancel my booking K7QP2M today.", "cancel my booking today"),
        ("Can you refund my order number #W20417?", "refund my order"),
        ("Cancel my seats under reservation ID 8QZX4T.", "Cancel my seats"),
        ("Close the ticket with ID OPS-4412, please", "Close the ticket, please"),
        ("Check the file against its SHA256", "Check the file against its SHA256"),
        ("Update the policy README", "Update the policy README"),
        ("你好，请帮我查一下明天的天气", "查一下明天的天气"),
    ],
)
def test_the_gist_is_what_is_asked(text, asked):
    assert is_request(text)
    assert gist(text) == asked


def test_the_action_of_a_request_ignores_its_subject():
    assert actions("can you do a commit") == actions("commit only the parser for now") == {"commit"}
    assert actions("lint is still failing") == actions("please repair the linting") == {"fix lint"}


def opened(*turns):
    turns = [Turn(new_id(), Origin.TYPED, t) if isinstance(t, str) else t for t in turns]
    return [(opening.turn.text, len(opening.calls)) for opening in openings(turns)]


def test_answers_to_the_agents_questions_belong_to_the_request_before_them():
    assert opened(
        "I need to change my flight.",
        reply("What is your booking code?"),
        "I don't have it. Can you look it up by my name?",
        shell("lookup"),
        reply("Pay with the gift card or the credit card?"),
        "Please use the gift card.",
        shell("pay"),
        reply("Done. Is there anything else I can do?"),
        "Could you add a checked bag?",
    ) == [("I need to change my flight.", 2), ("Could you add a checked bag?", 0)]


def test_in_the_middle_of_work_an_order_opens_a_task_and_a_question_does_not():
    assert opened(
        "Add paging to the orders page",
        shell("make"),
        reply("Added."),
        "why did the page size change?",
        reply("It is a setting."),
        "fix the lint",
        shell("make lint"),
    ) == [("Add paging to the orders page", 1), ("fix the lint", 1)]


def test_a_title_and_keywords_carry_no_particulars():
    gists = [f"answer the review comments on pull request {number}" for number in (212, 7, 7, 31)]
    assert titles.title(gists) == "Answer the review comments on pull request"
    booked = ["confirm my table for 2 at 6 pm", "confirm my table for 4 at 8 pm"]
    assert titles.title(booked) == "Confirm my table"
    assert titles.keywords(gists) == ["answer", "review comments", "pull request"]


def run(conversation, project, *commands):
    calls = [ToolCall("Read", {"path": "a"}), *(shell(command).call for command in commands)]
    return playbooks.Run(calls, conversation, project)


def test_a_playbook_has_the_steps_that_most_runs_took_in_order():
    runs = [
        run("1", "shop", "ls", "make lint", "git commit -m one"),
        run("2", "shop", "cd api && make lint", "docker ps", "git commit -m two"),
        run("3", "shop", "make lint"),
    ]
    assert playbooks.draft(runs) == ["Run `make lint`.", "Run `git commit`."]


def test_one_projects_commands_stay_out_of_a_playbook_for_several():
    runs = [run(c, "shop", "make lint", "git push") for c in "12"] + [run("3", "blog", "git push")]
    assert playbooks.draft(runs) == ["Run `git push`."]


def served(number, *tools):
    return playbooks.Run([ToolCall(name, {}) for name in ("get_order", *tools)], str(number))


def test_a_playbook_does_not_end_with_an_action_at_odds_with_its_title():
    runs = [served(n, "update_order") for n in range(3)] + [served(n) for n in range(3, 6)]
    runs += [served(6, "mcp__shop__cancelOrder"), served(7, "mcp__shop__cancelOrder")]
    assert playbooks.draft(runs, "Change my order")[-1].endswith("`update_order`.")
    assert playbooks.draft(runs, "Cancel my order")[-1].endswith("`mcp__shop__cancelOrder`.")
    assert playbooks.draft(runs[:-1], "Cancel my order") == ["Call `get_order`."]


def test_a_playbook_of_look_ups_ends_with_what_was_done_where_the_request_was_met():
    refused = [served(n, "transfer_to_human") for n in range(3)] + [served(3), served(4)]
    assert playbooks.draft(refused) == ["Call `get_order`.", "Call `transfer_to_human`."]
    runs = [*refused, served(5, "cancel_order"), served(6, "cancel_order"), served(7, "add_note")]
    playbook = playbooks.draft(runs)
    assert playbook == ["Call `get_order`.", "If the request can be met, call `cancel_order`."]
    assert playbooks.draft([*runs, served(8), served(9)]) == ["Call `get_order`."]
