"""An erasure takes all that says the same, and names what it takes first."""

import json

import pytest

from conversations.models import Conversation
from foundation.audit.actors import CLI
from foundation.data_rights.export import export
from learning.review import decisions, item_erasure
from learning.review.citations import Citation
from learning.review.drafts import Draft
from learning.review.kinds import KINDS
from learning.review.models import Item
from learning.review.proposals import propose
from tests.helpers import approve, pending
from tests.promises.browsing import decide, listed_texts, now, press


@pytest.fixture
def learn(person, converse):
    def learn(text, turns=None, **fields):
        turns = turns or converse(f"You know, {text}").read_turns()
        citations = [Citation(turn.id) for turn in turns]
        payload = KINDS["fact"].parse(text)
        draft = Draft(kind="fact", payload=payload, source="test", citations=citations, **fields)
        return propose(person=person, draft=draft).item

    return learn


def test_erasing_an_item_erases_what_was_merged_into_it(web, person, learn):
    first, second, third = map(learn, ("Takes insulin", "Has diabetes", "Sees a specialist"))
    decide(decisions.merge, first, into=second)
    decide(decisions.merge, second, into=third)
    page = web.get(third.get_absolute_url())
    press(web, page, "Erase", confirm="erase")
    assert not Item.objects.exists()
    assert "insulin" not in json.dumps(export(person=person, actor=CLI))
    assert "Takes insulin" in page.text.partition("erased with it")[2]


def test_it_spares_what_has_been_restored_or_merged_elsewhere_since(person):
    texts = ("Takes insulin", "Has diabetes", "Keeps bees", "Rows a boat")
    restored, moved, erased, other = (pending(person, "fact", text) for text in texts)
    for item in (restored, moved):
        decide(decisions.merge, item, into=erased)
        decide(decisions.restore, item)
    decide(decisions.merge, moved, into=other)
    item_erasure.erase(items=[now(erased)], actor=CLI)
    assert listed_texts() == ["Has diabetes", "Rows a boat", "Takes insulin"]


def test_it_erases_what_it_summed_up_but_not_what_it_contradicted(learn):
    parts, old = [learn("Takes insulin"), learn("Has diabetes")], learn("Lives in Porto")
    turns = [part.evidence.get().turn for part in parts]
    whole = approve(learn("Manages a chronic illness", turns, replaces=parts))
    new = approve(learn("Lives in Lisbon"))
    assert now(old).state == "superseded"
    item_erasure.erase(items=[whole, new], actor=CLI)
    assert listed_texts() == ["Lives in Porto"]


def test_a_conversations_page_names_the_items_that_go_with_it(web, converse, learn):
    conversation, other = converse("Hello there."), converse("Good morning.")
    approve(learn("Keeps bees", conversation.read_turns()))
    learn("Rows a boat", [*conversation.read_turns(), *other.read_turns()])
    page = web.get(f"/conversations/{conversation.pk}/")
    named = page.text.partition("erased with it")[2]
    assert "Keeps bees" in named and "Rows a boat" not in named
    press(web, page, "Erase", confirm="erase")
    assert listed_texts() == ["Rows a boat"]


def test_nothing_approved_goes_that_the_page_did_not_name(web, converse, learn):
    conversation = converse("Hello there.")
    page = web.get(f"/conversations/{conversation.pk}/")
    approve(learn("Keeps bees", conversation.read_turns()))
    assert "Nothing was erased" in press(web, page, "Erase", confirm="erase").text
    assert (Conversation.objects.count(), listed_texts()) == (1, ["Keeps bees"])
