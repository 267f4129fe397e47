import json

import pytest

from learning.review.models import Item
from tests.helpers import reply
from tests.learning.study.notes import note


@pytest.fixture
def kept(llm, converse, run_jobs, monkeypatch):
    monkeypatch.setenv("SIGNOFF_LLM_STRICT", "true")

    def kept(turns, quote, text):
        llm.say({"notes": [note(text, quote, kind="fact", stated=False)]})
        converse(*turns)
        run_jobs()
        found = Item.objects.filter(source="study")
        return [(item.evidence.get().quote, item.head.text) for item in found]

    return kept


@pytest.mark.parametrize(
    ("turns", "quote"),
    [
        (["If I were vegan, what would I eat?"], "I were vegan"),
        (["Am I allergic to gluten?"], "allergic to gluten"),
        (["My colleague prefers tabs."], "prefers tabs"),
        (['She wrote: "I live in Oslo."'], "I live in Oslo"),
        (["Let's role-play.", "I am a wizard."], "I am a wizard"),
        (["Use a bar chart for the sales."], "Use a bar chart"),
        (["Fix lint"], "Fix lint"),
        ([reply("Do you want me to merge it?"), "Yes, apply that"], "apply that"),
        (["I'm exhausted today."], "I'm exhausted today"),
        (["把这个函数改成异步的。"], "改成异步"),
    ],
)
def test_a_note_without_the_persons_own_lasting_statement_is_dropped(kept, turns, quote):
    assert kept(turns, quote, quote) == []


@pytest.mark.parametrize(
    ("text", "quote", "value"),
    [
        ("Vivo en Valencia.", "Vivo en Valencia", "Lives in Valencia"),
        ("Ich esse kein Schweinefleisch.", "Ich esse kein Schweinefleisch", "Schweinefleisch"),
        ("私は東京に住んでいます", "私は東京に住んでいます", "Lives in Tokyo"),
    ],
)
def test_translated_or_cut_wording_gives_way_to_the_persons(kept, text, quote, value):
    assert kept([text], quote, value) == [(text, text)]


def test_a_short_answer_is_read_with_its_question(kept):
    turns = [reply("Sure. Where do you live?"), "Lisbon"]
    assert kept(turns, "Lisbon", "Lives in Lisbon") == [("Lisbon", "Lives in Lisbon")]


def test_a_small_model_that_runs_on_is_not_given_more_room(llm, converse, run_jobs, monkeypatch):
    monkeypatch.setenv("SIGNOFF_LLM_STRICT", "true")
    whole = json.dumps({"notes": [note("Mora em Braga", "Moro em Braga", kind="fact")] * 2})
    llm.say(whole[:-40], finish="length")
    converse("Moro em Braga.")
    run_jobs()
    assert (len(llm.requests), Item.objects.get().head.text) == (1, "Mora em Braga")
