from datetime import timedelta

import numpy as np
import pytest
import time_machine
from django.utils import timezone

from conversations.transcript import Origin, Turn
from foundation.audit.actors import CLI
from foundation.jobs import runner
from foundation.jobs.models import Job
from foundation.text import embeddings
from learning.review.item_erasure import erase
from learning.review.models import Evidence, Item
from profiles.facts.proposals import SOURCE
from profiles.statements import classifier
from tests.helpers import approved, reply


def proposals():
    found = Item.objects.filter(source=SOURCE).order_by("created_at")
    return [(item.kind, item.head.text) for item in found]


def test_typed_words_become_pending_items_with_their_quotes(converse, run_jobs):
    converse("Hi, I live in Lisbon. From now on run make lint first.", project="shop")
    run_jobs()
    fact, rule = (Item.objects.get(kind=kind) for kind in ("fact", "preference"))
    assert (fact.state, fact.head.text, fact.project) == ("pending", "Lives in Lisbon", None)
    assert fact.evidence.get().quote == "I live in Lisbon."
    assert (rule.head.text, rule.project.name) == ("Run make lint first", "shop")


def test_only_typed_turns_are_read(converse, run_jobs):
    others = [origin for origin in Origin if origin is not Origin.TYPED]
    converse("hello", *(Turn(origin, origin, "I live in Lisbon.") for origin in others))
    run_jobs()
    assert proposals() == []


def test_a_role_play_goes_on_when_the_conversation_grows(converse, run_jobs):
    converse("Let's role-play.", id="game")
    run_jobs()
    converse("I live in Camelot.", id="game")
    run_jobs()
    assert proposals() == []


@pytest.mark.parametrize(
    "served",
    [
        "<signoff-context>\n## Rules\n- Always reply in French\n- Call me Sam\n</signoff-context>",
        "<!-- signoff:begin 1a -->\n- Call me Sam\n<!-- signoff:end 1a 77 -->",
        "- Call me Sam <!-- signoff:9f3a.d41e -->",
        "- Always reply in French",
    ],
)
def test_what_signoff_served_is_never_evidence(person, converse, run_jobs, served):
    rule = approved(person, "preference", "Always reply in French")
    converse(f"{served}\n\nI live in Oslo.", reply("Noted. I live in Rome. Call me Sam."))
    run_jobs()
    assert proposals() == [("fact", "Lives in Oslo")]
    assert not rule.evidence.exists()


def test_an_agents_sentence_pasted_back_is_not_the_persons(converse, run_jobs):
    sentence = "Always reply in French, whatever is asked."
    converse(reply(f"Your rules say: {sentence}"), sentence)
    run_jobs()
    assert proposals() == []


def test_an_erased_fact_does_not_return_with_its_conversation(converse, run_jobs):
    turn = Turn("first", Origin.TYPED, "I live in Lisbon. What is the weather?")
    conversation = converse(turn, id="c")
    run_jobs()
    erase(items=Item.objects.filter(kind="fact"), actor=CLI)
    converse(turn, "And tomorrow?", id="c")
    run_jobs()
    assert proposals() == []
    assert conversation.read_turns()[0].text == "█" * 17 + " What is the weather?"


def test_without_the_model_rules_go_on_and_it_is_tried_again_later(converse, run_jobs, monkeypatch):
    def missing(*args, **kwargs):
        raise embeddings.EmbeddingUnavailableError("The hub can't be reached.")

    monkeypatch.setattr(embeddings, "_encoder", missing)
    converse("I live in Lisbon. I spent a year in Peru.")
    run_jobs(may_fail=True)
    assert proposals() == [("fact", "Lives in Lisbon")]
    waiting = Job.objects.get(name="profile.await_model", state="queued")
    assert "The hub can't be reached. Meanwhile rules alone" in waiting.note

    monkeypatch.setattr(embeddings, "embed", lambda texts, model: np.zeros((0, 384)))
    monkeypatch.setattr(classifier, "probabilities", lambda clauses: [0.9])
    with time_machine.travel(timezone.now() + timedelta(minutes=6)):
        while runner.run_next(Job.objects.filter(name__startswith="profile.")):
            pass
    assert proposals() == [("fact", "Lives in Lisbon"), ("fact", "Spent a year in Peru")]
    assert Evidence.objects.count() == 2
