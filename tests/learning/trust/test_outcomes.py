import pytest

from foundation.audit.actors import CLI, Actor, ActorKind
from foundation.errors import ConflictError, InvalidError
from learning.review import automatic, decisions
from learning.review.listing import item_json
from learning.review.models import Item
from learning.review.states import Attention, State
from learning.trust.explanation import explain
from learning.trust.outcomes import record_outcome
from tests.helpers import approve, approved, pending

AGENT = Actor(ActorKind.AGENT, "a1")
TEXTS = {
    "scenario": "Refund an order\nLook up the order first.",
    "methodology": "A flaky test passes on a rerun.",
    "lesson": "Start the database before running pytest.",
    "skill": "---\nname: release\ndescription: Release a version.\n---\n\n1. Run `make release`.\n",
    "fact": "I live in Lisbon.",
    "preference": "Always answer in French.",
}


def record(item, results):
    """``results`` is a string of + and -."""
    for sign in results:
        item = record_outcome(
            item=item, result="success" if sign == "+" else "failure", actor=AGENT
        )
    return item


def on_trial(person):
    item = pending(person, "scenario", TEXTS["scenario"])
    return decisions.start_trial(item=item, revision=1, actor=CLI)


@pytest.fixture
def lesson(person):
    return approved(person, "lesson", TEXTS["lesson"])


def test_an_outcome_counts_once_for_each_agent_and_key(lesson):
    for actor in (AGENT, AGENT, Actor(ActorKind.AGENT, "a2")):
        record_outcome(item=lesson, result="success", key="1", actor=actor)
    assert item_json(lesson)["trust"] == {"uses": 2, "successes": 2, "lower_bound": 0.3424}


def test_broken_off_work_is_not_a_failure(lesson):
    for result in ("aborted", "cancelled"):
        record_outcome(item=lesson, result=result, actor=AGENT)
    assert item_json(lesson)["trust"]["uses"] == 0
    with pytest.raises(InvalidError, match="success, failure"):
        record_outcome(item=lesson, result="meh", actor=AGENT)


def test_an_agent_cannot_build_a_record_for_what_was_never_approved(person):
    with pytest.raises(ConflictError):
        record(pending(person, "methodology", TEXTS["methodology"]), "+")


@pytest.mark.parametrize("kind", ["skill", "lesson", "scenario", "methodology"])
def test_a_long_good_record_does_not_hide_a_decline(person, kind):
    item = record(approved(person, kind, TEXTS[kind]), "+" * 12 + "-" * 9)
    assert item.state == State.ACTIVE
    assert "slipping" in explain(item)
    item = record(item, "-")
    assert item.state == State.QUARANTINED
    assert not Item.objects.served().exists()
    assert "failures outnumbered successes by 10" in explain(item)


@pytest.mark.parametrize("kind", ["fact", "preference"])
def test_facts_and_preferences_are_never_demoted(person, kind):
    item = record(approved(person, kind, TEXTS[kind]), "-" * 12)
    assert item.state == State.ACTIVE
    assert item_json(item)["trust"]["uses"] == 12


def test_coming_back_takes_evidence_from_after_the_demotion(lesson):
    item = record(lesson, "+" * 40 + "-" * 10 + "+" * 9)
    assert item.state == State.QUARANTINED
    assert "1 more success would pass" in explain(item)
    assert record(item, "+").state == State.ACTIVE


def test_an_item_that_a_person_restores_starts_level(lesson):
    item = decisions.restore(item=record(lesson, "-" * 19), revision=1, actor=CLI)
    assert record(item, "-" * 9).state == State.ACTIVE
    assert record(item, "-").state == State.QUARANTINED


def test_a_methodology_graduates_by_itself(person):
    item = record(approved(person, "methodology", TEXTS["methodology"]), "+" * 8 + "--")
    assert item.state == State.QUARANTINED
    assert "unproven" in explain(item)
    assert record(item, "++").state == State.ACTIVE


def test_a_trial_that_passes_waits_for_a_person(person):
    item = record(on_trial(person), "-" + "+" * 9)
    assert (item.state, item.attention) == (State.TRIAL, Attention.GRADUATE)
    assert approve(item).state == State.ACTIVE


def test_a_failed_trial_cannot_reach_active_without_a_person(person):
    item = record(on_trial(person), "-" * 10 + "+" * 15)
    assert (item.state, item.attention) == (State.TRIAL, Attention.GRADUATE)


def test_an_outcome_revives_a_stale_item(lesson):
    item = automatic.move(item=lesson, to=State.STALE, reason="unused")
    assert record(item, "+").state == State.ACTIVE


def test_the_command_line_records_an_outcome(cli, lesson):
    assert cli.json("outcome", lesson.pk, "failure")["trust"]["uses"] == 1
    assert cli("outcome", lesson.pk, "perhaps").exit_code == 2


def test_a_thumb_counts_once_and_is_plotted(web, sign_in, lesson):
    for _ in range(2):
        sent = {"result": "success", "key": "form"}
        page = web.post(f"/trust/{lesson.pk}/outcome/", sent, follow=True).text
    assert "1 of 1 worked" in page
    assert "gate 0.55" in page
    assert sign_in("ana", "member").post(f"/trust/{lesson.pk}/outcome/", sent).status_code == 404


def test_a_rule_that_came_back_shows_the_record_that_passed(person):
    rule = record(approved(person, "methodology", TEXTS["methodology"]), "+" * 10)
    assert "passed the gate with 10 of 10 (lower bound 0.72, gate 0.55)" in explain(rule)
    rule = record(rule, "-" * 10 + "+-" + "+" * 8 + "--")
    assert explain(rule) == (
        "It is active again because, since its quarantine, it passed the gate with 9 of 10 "
        "(lower bound 0.60, gate 0.55); in all it has worked 19 of 32 times."
    )
