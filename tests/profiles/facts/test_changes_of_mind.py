"""What the rules make, with no model, of rules, retractions and other people's words."""

import json
from datetime import UTC, datetime

import pytest

from learning.review.models import Item
from tests.helpers import approve, reply, shell
from tests.learning.study.notes import inbox


@pytest.fixture
def say(converse, run_jobs):
    def say(*turns, month=1):
        converse(*turns, project="shop", started_at=datetime(2026, month, 1, tzinfo=UTC))
        run_jobs()

    return say


@pytest.mark.parametrize(
    "rule",
    [
        "Never rebase shared branches.",
        "No, always squash before merging.",
        "Don't use print for logging.",
        "Don't touch the vendor folder unless I tell you to.",
        "Leave the migrations alone unless I say so.",
        "Do not deploy without asking me.",
    ],
)
def test_a_rule_after_the_first_turn_is_one_card(say, rule):
    say("Tidy up.", shell("git status"), reply("Done."), rule)
    assert len(inbox()) == 1


@pytest.mark.parametrize(
    ("first", "then", "after"),
    [
        ("Always use npm in this repo.", "We moved to pnpm, so stop using npm.", "use pnpm in"),
        ("Always use Jest in this repo.", "I switched from Jest to Vitest.", "use Vitest in"),
        ("I live in Oslo.", "Please forget that I live in Oslo.", None),
        ("Never use emojis.", "Forget what I said about emojis.", None),
        (
            "Always add a changelog entry.",
            "You don't need to add a changelog entry any more.",
            None,
        ),
        ("My favourite film is Alien.", "My current favourite film is Heat.", "Heat"),
        ("I'm married.", "I got divorced last year.", "divorced"),
        ("I'm married to Sam.", "I'm divorced now.", "divorced"),
    ],
)
def test_a_later_word_is_one_card_that_ends_the_earlier_item(say, first, then, after):
    say(first)
    old = approve(Item.objects.get())
    say(then, month=2)
    card = approve(Item.objects.get(state="pending"))
    old.refresh_from_db()
    assert old.state == "superseded"
    assert after in card.head.text if after else card.kind == "retraction"


@pytest.mark.parametrize(
    ("first", "then", "month"),
    [
        ("Never use npm.", "Stop using npm.", 3),
        ("Always use npm in this repo.", "You always forget that we use npm.", 3),
        ("Always run tests in docker.", "I stopped docker.", 3),
        ("Always run the tests first.", "Stop running the tests.", 3),
        ("Always run the tests first.", "Forget about the tests.", 3),
        ("Always open PRs against main.", "I switched from main to dev.", 3),
        ("以后总是先写测试", "别忘了先写测试", 3),
        ("Always use npm in this repo.", "Stop using npm for now.", 3),
        ("Always use npm in this repo.", "Don't forget that we use npm.", 3),
        ("Always use npm in this repo.", "I switched to the docs branch.", 3),
        ("Always use npm in this repo.", "Stop using npm.", 1),
    ],
)
def test_agreement_a_passing_remark_or_an_older_word_ends_nothing(say, first, then, month):
    say(first, month=2)
    old = approve(Item.objects.get())
    say(then, month=month)
    assert not old.replacements.exists()


@pytest.mark.parametrize(
    "turns",
    [
        ["My neighbour sent this, what do I say?\n\nHello, I'm a widower. I live in Bath."],
        ["Hello, I'm a widower. I live in Bath.\n\nThat's what my neighbour wrote."],
        ["I'm a widower. I live in Bath.\n\n(pasted from a forum)"],
        ["I'm a widower. I live in Bath.", reply("I see."), "Sorry, that was my uncle's message."],
        ["I want to be called just verbose and when it is set print every step"],
        ["I am too!", "I'm the same way.", "I'm just not very interested in it."],
        ["I'm not very good, but I still enjoy it."],
        ["これからは必ず日本語で返事してください。"],
    ],
)
def test_other_peoples_words_and_what_the_rules_cannot_read_give_nothing(say, turns):
    say(*turns)
    assert inbox() == []


@pytest.mark.parametrize(
    ("said", "needs_model"),
    [
        ("Bitte antworte immer kurz.", True),
        ("Отвечай коротко", True),
        ("Palagi mong sagutin nang maikli ang aking mga tanong simula ngayon", True),
        ("fix lint", False),
        ("以后请用中文回答", False),
    ],
)
def test_an_import_says_when_its_language_needs_a_model(cli, web, tmp_path, said, needs_model):
    (file := tmp_path / "chat.json").write_text(json.dumps([{"role": "user", "content": said}]))
    assert ("needs a model" in cli("import", file).stderr) == needs_model
    for url in ("/conversations/import/", "/study/"):
        assert ("needs a model" in web.get(url).text) == needs_model
