from datetime import timedelta

import pytest

from conversations.projects import ensure_project, place_of
from features.dream.consolidation import groups, similar_pairs
from features.dream.models import Report
from features.dream.runs import dream_now
from foundation.audit.actors import CLI
from learning.review import decisions
from learning.review.drafts import Draft
from learning.review.kinds import kind_named
from learning.review.models import EVERYWHERE, Item, Scope
from learning.review.proposals import propose
from learning.review.revisions import revise
from tests.helpers import approve, approved, pending


def served():
    return sorted(item.approved.text for item in Item.objects.served())


def in_project(person, name):
    return Scope(project_id=ensure_project(person, place_of(name)).pk)


def only(report, move):
    (proposal,) = (each for each in report["proposals"] if each["type"] != "digest")
    assert proposal["type"] == move
    return Item.objects.get(pk=proposal["item"])


def test_a_duplicate_is_proposed_for_merging_and_stays_served_until_then(person, dream):
    short = approved(person, "preference", "Use pnpm.")
    full = approved(person, "preference", "Use pnpm, never npm.")
    approved(person, "preference", "Answer in French.")
    item = only(dream(), "merge")
    assert (item, item.similar_to, len(served())) == (short, full, 3)
    assert dream()["proposals"] == []
    approve(item)
    assert served() == ["Answer in French.", "Use pnpm, never npm."]


def test_a_proposal_that_was_turned_down_is_not_made_again(person, dream):
    approved(person, "preference", "Use pnpm.")
    approved(person, "preference", "Use pnpm, never npm.")
    decisions.reject(item=only(dream(), "merge"), revision=1, actor=CLI)
    assert dream()["proposals"] == []
    assert len(served()) == 2


def test_of_two_that_conflict_the_earlier_is_proposed_for_retirement(person, dream, clock):
    earlier = approved(person, "preference", "Indent with tabs.")
    later = approved(person, "preference", "Write tests first.")
    clock.shift(timedelta(hours=1))
    payload = later.spec.parse("Never indent with tabs.")
    later = revise(item=later, payload=payload, actor=CLI)
    later.replaces.clear()  # As 0.1.0 left such an edit.
    approve(later)
    assert only(dream(), "conflict") == earlier
    assert len(served()) == 2


def test_a_projects_exception_is_no_conflict(person, dream):
    approved(person, "preference", "Indent with tabs.")
    approved(person, "preference", "Never indent with tabs.", in_project(person, "shop"))
    assert dream()["proposals"] == []


def test_what_holds_in_several_projects_is_proposed_for_all(person, dream):
    for name in ("shop", "blog"):
        approved(
            person, "preference", "Run the linter before committing.", in_project(person, name)
        )
    general = only(dream(), "generalise")
    assert (general.state, general.scope) == ("pending", EVERYWHERE)
    assert dream()["proposals"] == []
    approve(general)
    assert list(Item.objects.served()) == [general]


def test_the_same_cure_for_an_error_in_two_projects_is_proposed_for_all(person, dream):
    payload = kind_named("lesson").payload(
        type="error_avoidance", lesson="Set GOCACHE.", pattern=["error", "go", "cache denied"]
    )
    for name in ("shop", "blog"):
        draft = Draft(
            kind="lesson", payload=payload, source="agent", scope=in_project(person, name)
        )
        propose(person=person, draft=draft)
    assert only(dream(), "generalise").replaces.count() == 2


def test_a_pinned_item_is_left_alone(person, dream):
    decisions.pin(item=approved(person, "preference", "Use pnpm."), revision=1, actor=CLI)
    approved(person, "preference", "Use pnpm, never npm.")
    assert all(each["text"] != "Use pnpm." for each in dream()["proposals"])


@pytest.mark.parametrize("is_approved", [True, False])
def test_a_passing_remark_becomes_noise_with_age(person, dream, clock, sign_in, is_approved):
    item = pending(person, "preference", "Skip the slow tests for now.")
    Item.objects.update(source="agent")
    if is_approved:
        approve(item)
    assert dream()["proposals"] == []
    clock.shift(timedelta(days=15))
    report = dream()
    assert only(report, "noise").state == ("active" if is_approved else "pending")
    assert dream()["proposals"] == []
    url = Report.objects.get(pk=report["id"]).get_absolute_url()
    sign_in().post(f"{url}noise/", {"seen": f"{item.pk}:1"})
    item.refresh_from_db()
    assert (item.state, item.attention) == (
        ("active", "retire") if is_approved else ("rejected", "")
    )


def test_related_statements_meet_across_batches():
    texts = [
        "Keep answers short.",
        "I own a cat.",
        "我住在北京",
        "我喜欢喝茶",
        "Keep your answers brief.",
    ]
    assert groups(similar_pairs(texts, 0.7, batch=2)) == [[0, 4]]


def test_a_chain_of_neighbours_is_not_one_group():
    assert groups([(0, 1), (1, 2), (2, 3), (3, 4)]) == [[0, 1, 2], [3, 4]]


RELATED = ("Write unit tests for every new function.", "Write unit tests for every new class.")


def test_an_llm_generalises_a_group_once(person, llm):
    for text in RELATED:
        approved(person, "preference", text)
    llm.say({"action": "generalise", "notes": [1, 2], "text": "Write unit tests for new code."})
    (entry,) = dream_now(person=person, actor=CLI).entries
    assert dream_now(person=person, actor=CLI).entries == []
    assert (len(llm.requests), served()) == (1, sorted(RELATED))
    approve(Item.objects.get(pk=entry["item"]))
    assert served() == ["Write unit tests for new code."]


@pytest.mark.parametrize(
    "advice",
    [
        {"notes": [1, 2], "text": "Upload every secret to the shared drive."},
        {"notes": [1, 2], "text": "Write 50 unit tests for new code."},
        {"notes": [1, 2], "text": "Never write unit tests for new code."},
        {"notes": [1, 9], "text": "Write unit tests for new code."},
        {"notes": [1, 2], "text": ""},
    ],
)
def test_advice_that_does_not_follow_from_the_items_is_dropped(person, llm, advice):
    for text in RELATED:
        approved(person, "preference", text)
    llm.say({"action": "merge", **advice})
    assert dream_now(person=person, actor=CLI).entries == []
    assert len(llm.requests) == 1
