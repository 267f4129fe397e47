from datetime import UTC, datetime

import pytest

from conversations.projects import ensure_project, place_of
from foundation.audit.actors import CLI
from learning.review import decisions, revisions
from learning.review.citations import Citation
from learning.review.drafts import Draft
from learning.review.kinds import kind_named
from learning.review.models import Item, Scope
from learning.review.proposals import Result, propose
from tests.helpers import approve, approved, pending


@pytest.fixture
def say(person, converse):
    """Propose ``text`` as an extractor would, from a new conversation or from ``turn``."""

    def say(text, *, kind="fact", source="rules", turn=None, scope=None, **fields):
        turn = turn or converse(f"Well: {text}", **fields).read_turns()[0]
        payload = kind_named(kind).parse(text)
        citations = [Citation(turn.id, turn.text)]
        draft = Draft(
            kind=kind, payload=payload, source=source, citations=citations, scope=scope or Scope()
        )
        return propose(person=person, draft=draft)

    return say


def reject(item):
    decisions.reject(item=item, revision=item.head.number, actor=CLI)


def test_a_repeat_adds_evidence(say):
    first, again = say("Lives in Lisbon"), say("I live in Lisbon!")
    assert (again.result, again.item) == (Result.REPEAT, first.item)
    assert Item.objects.get().conversation_count == 2


def test_a_paraphrase_is_offered_as_a_merge_and_not_merged(say):
    first, second = say("Is allergic to peanuts"), say("Has a peanut allergy")
    assert (second.result, second.item.similar_to) == (Result.CREATED, first.item)


def test_once_merged_a_wording_counts_for_the_item_that_it_joined(say):
    kept, merged = say("Is allergic to peanuts").item, say("Has a peanut allergy").item
    decisions.merge(item=merged, revision=1, into=kept, actor=CLI)
    assert say("Has a peanut allergy").item == kept


@pytest.mark.parametrize(
    ("old", "new"),
    [("Lives in Berlin", "Moved to Lisbon"), ("Prefers pnpm over npm", "Prefers npm over pnpm")],
)
def test_approving_a_contradiction_supersedes_the_old_item(say, old, new):
    before = approve(say(old).item)
    after = say(new).item
    assert (list(after.replaces.all()), Item.objects.served().get()) == ([before], before)
    approve(after)
    before.refresh_from_db()
    assert (before.state, Item.objects.served().get()) == ("superseded", after)


def test_an_old_conversation_imported_late_does_not_replace_what_was_said_since(say):
    say("Lives in Lisbon", started_at=datetime(2026, 3, 1, tzinfo=UTC))
    assert (
        say("Lives in Oslo", started_at=datetime(2024, 1, 1, tzinfo=UTC)).result
        is Result.SUPPRESSED
    )
    assert say("Lives in Rome", started_at=datetime(2026, 4, 1, tzinfo=UTC)).item.replaces.exists()


def test_a_conversation_with_no_date_is_not_taken_for_the_latest(say):
    say("Lives in Lisbon")
    assert say("Lives in Oslo", started_at=datetime(2024, 1, 1, tzinfo=UTC)).item.replaces.exists()


def test_a_rejected_item_stays_away_reworded_or_as_another_kind(say):
    reject(say("Prefers dark mode").item)
    assert say("Really likes dark themes").result is Result.SUPPRESSED
    assert say("Prefers dark mode", kind="preference").result is Result.SUPPRESSED
    assert say("Prefers light mode").result is Result.CREATED


def test_a_projects_rule_replaces_only_that_projects_rules(person, say):
    shop, blog = (
        Scope(project_id=ensure_project(person, place_of(name)).pk) for name in ("shop", "blog")
    )
    approved(person, "preference", "Use npm")
    approved(person, "preference", "Use yarn", blog)
    here = approved(person, "preference", "Use bun", shop)
    assert list(say("Use pnpm", kind="preference", scope=shop).item.replaces.all()) == [here]
    assert say("Use npm", kind="preference", scope=blog).result is Result.REPEAT


def test_two_extractors_that_read_one_quote_make_one_item(say, converse):
    turn = converse("Hiking is what I do every weekend").read_turns()[0]
    first = say("Goes hiking every weekend", turn=turn)
    assert say("Is a keen hiking person", turn=turn, source="llm").item == first.item


def test_one_message_does_not_contradict_itself(say, converse):
    turn = converse("I'm a student. I'm a writer.").read_turns()[0]
    say("Is a student", turn=turn)
    assert not say("Is a writer", turn=turn).item.replaces.exists()


def test_an_edit_changes_what_a_proposal_replaces(person):
    home, pet = approved(person, "fact", "Lives in Berlin"), approved(person, "fact", "Has a dog")
    item = pending(person, "fact", "Lives in Lisbon")
    assert list(item.replaces.all()) == [home]
    revisions.revise(item=item, payload=item.spec.parse("Doesn't have a dog"), actor=CLI)
    assert list(item.replaces.all()) == [pet]


def test_unrelated_items_add_no_queries(person, django_assert_max_num_queries):
    for letter in "abcdefghijklmnopqrstuvwxyz":
        pending(person, "fact", f"Owns {letter * 4}")
    with django_assert_max_num_queries(25):
        pending(person, "fact", "Lives in Lisbon")
