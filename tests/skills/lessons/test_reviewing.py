from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from conversations import projects, removal
from foundation.audit.actors import CLI
from foundation.jobs import schedules
from foundation.people import agents, directory
from foundation.people.models import Project
from learning.review import decisions, item_erasure
from learning.review.models import Item
from skills.lessons.models import StoredPattern, StoredSignal
from tests.helpers import approve
from tests.skills import history
from tests.skills.history import sh, talk, task, you


def recovery():
    denied = sh("cargo build", error="open /home/ana/.cargo/registry: Permission denied")
    return task(denied, "CARGO_HOME=/tmp/cargo cargo build")


def lessons():
    return list(Item.objects.filter(kind="lesson").order_by("created_at"))


def unreviewed():
    return StoredSignal.objects.filter(reviewed=False).count()


@pytest.fixture
def later(run_jobs):
    """Moves the clock on, and lets the schedules run."""
    with time_machine.travel(timezone.now()) as clock:
        schedules.tick()

        def later(**delta):
            clock.shift(timedelta(**delta))
            schedules.tick()
            run_jobs()

        yield later


def test_a_second_recovery_proposes_a_lesson_for_that_project_with_its_calls(keep):
    keep(recovery())
    keep(recovery(), project="other")
    assert lessons() == []
    keep(recovery())
    (lesson,) = lessons()
    assert (lesson.project.name, lesson.facet) == ("shop", "error_avoidance")
    assert lesson.head.text == (
        "Set `CARGO_HOME=/tmp/cargo` when you run `cargo`. What went wrong: `cargo build` failed "
        "with “open ~/.cargo/registry: Permission denied”. What worked instead: "
        "`CARGO_HOME=/tmp/cargo cargo build`"
    )
    assert (lesson.conversation_count, lesson.evidence.count()) == (2, 4)
    assert lesson.spec.edited(lesson.head.payload, lesson.head.text) == lesson.head.payload


def test_the_call_that_cured_an_error_is_evidence_too(keep):
    def cured():
        return task(sh("make test", error="Connection refused"), "./db.sh start", "make test")

    keep(cured(), cured())
    assert sum("db.sh start" in piece.quote for piece in lessons()[0].evidence.all()) == 2


def test_a_waiting_lesson_follows_the_cure_that_turns_out_to_be_usual(keep):
    def cured(by):
        return task(sh("./pack.sh", error="permission denied"), by)

    keep(cured("sudo ./pack.sh"), cured("OUT=/tmp ./pack.sh"))
    keep(cured("./pack.sh --local"), cured("./pack.sh --local"))
    assert [lesson.head.title for lesson in lessons()] == ["Pass --local to pack.sh."]


def test_a_signal_counts_once_as_its_conversation_grows(keep):
    conversation = recovery()
    whole = conversation.turns
    for length in (2, 3, len(whole)):
        conversation.turns = whole[:length]
        keep(conversation)
    pattern = StoredPattern.objects.get(topic="error")
    assert (pattern.frequency, pattern.successes, lessons()) == (1, 1, [])
    assert not StoredSignal.objects.filter(type="task_failure").exists()


def test_a_live_conversation_is_reviewed_after_ten_typed_turns(keep):
    conversation = talk(
        you("Set it up"), sh("npm i"), history.agent(), you("No, use pnpm, not npm")
    )
    conversation.turns += [you("ok") for _ in range(7)]
    keep(conversation, by_hand=False)
    assert unreviewed() and lessons() == []
    conversation.turns.append(you("ok"))
    keep(conversation, by_hand=False)
    assert not unreviewed()
    assert [piece.quote for piece in lessons()[0].evidence.all()].count(
        "No, use pnpm, not npm"
    ) == 1


def test_a_live_conversation_is_reviewed_after_fifty_calls(keep):
    conversation = talk(you("Look around"), *(sh("rg x") for _ in range(49)))
    keep(conversation, by_hand=False)
    assert unreviewed()
    conversation.turns.append(sh("rg y"))
    keep(conversation, by_hand=False)
    assert not unreviewed()


def test_what_waits_is_reviewed_on_the_timer(keep, later):
    keep(recovery(), recovery(), by_hand=False)
    assert lessons() == []
    later(minutes=16)
    assert len(lessons()) == 1


def test_too_many_signals_are_reviewed_early_and_none_is_dropped(keep, monkeypatch):
    keep(recovery(), recovery(), by_hand=False, project="roomy")
    expected = StoredSignal.objects.count()
    monkeypatch.setenv("SIGNOFF_SIGNAL_LIMIT", "3")
    keep(recovery(), recovery(), by_hand=False)
    assert StoredSignal.objects.count() == 2 * expected
    assert unreviewed() <= 3


def test_an_import_that_is_reviewed_early_ends_with_every_signal_counted(keep, monkeypatch):
    monkeypatch.setenv("SIGNOFF_SIGNAL_LIMIT", "10")
    keep(*(recovery() for _ in range(30)))
    assert StoredPattern.objects.get(topic="error").frequency == 30
    assert not StoredPattern.objects.filter(outdated=True).exists()


def test_the_weakest_pattern_is_archived_and_comes_back_when_seen_again(keep, monkeypatch):
    monkeypatch.setenv("SIGNOFF_PATTERN_LIMIT", "1")
    keep(task(sh("./a.sh", error="boom")), *(task(sh("./b.sh", error="bang")) for _ in range(2)))
    live = StoredPattern.objects.filter(archived=False)
    assert [row.summary for row in live.all()] == ["b.sh: bang"]
    keep(*(task(sh("./a.sh", error="boom")) for _ in range(2)))
    assert [(row.summary, row.frequency) for row in live.all()] == [("a.sh: boom", 3)]


def test_a_claim_expires_unless_it_is_seen_again(keep, later):
    keep(recovery(), recovery(), talk(you("Go"), history.agent(), you("No, never push to main")))
    claim, rule = sorted(map(approve, lessons()), key=lambda item: not item.head.payload.negative)

    def states():
        return [Item.objects.get(pk=item.pk).state for item in (claim, rule)]

    later(days=60)
    keep(recovery())
    later(days=60)
    assert states() == ["active", "active"]
    later(days=31)
    assert states() == ["archived", "active"]
    keep(recovery())
    assert states() == ["active", "active"]


@pytest.mark.parametrize("end", ["reject", "erase"])
def test_a_lesson_that_was_turned_down_does_not_come_back(keep, end):
    keep(recovery(), recovery())
    if end == "reject":
        decisions.reject(item=lessons()[0], revision=1, actor=CLI)
    else:
        item_erasure.erase(items=lessons(), actor=CLI)
    keep(recovery())
    assert [lesson for lesson in lessons() if lesson.state == "pending"] == []


def test_a_skills_steps_are_not_proposed_again_as_guidance(keep):
    keep(*(task("make fmt", "make test") for _ in range(3)))
    assert [item.kind for item in Item.objects.filter(kind__in=["skill", "lesson"])] == ["skill"]


def test_a_standing_instruction_that_is_a_preference_is_not_a_lesson_too(keep, agent):
    agents.set_switches(agent=agent, switches={"learns_profile": True}, actor=CLI)
    keep(talk(you("Sum up"), sh("ls"), history.agent(), you("From now on, answer in French.")))
    assert [item.kind for item in Item.objects.all()] == ["preference"]


def test_a_wish_is_listed_and_never_reaches_an_agent(keep):
    keep(talk(you("Text me when it's done"), history.agent("I can't send text messages.")))
    wish = approve(lessons()[0])
    assert (wish.facet, wish.spec.reaches_agents(wish.approved.payload)) == ("wish", False)


def test_deleting_a_conversation_takes_its_patterns_along(keep, run_jobs):
    removal.delete_conversation(conversation=keep(recovery()), actor=CLI)
    run_jobs()
    assert not StoredSignal.objects.exists() and not StoredPattern.objects.exists()


def test_merged_projects_count_together(keep, run_jobs):
    keep(recovery())
    keep(recovery(), project="copy")
    one, other = Project.objects.all()
    projects.merge_projects(project=one, into=other, actor=CLI)
    run_jobs()
    assert (len(lessons()), StoredPattern.objects.get(topic="error").frequency) == (1, 2)


def test_a_pool_learns_what_three_people_met(keep, agent):
    agents.set_switches(agent=agent, switches={"pooling": True}, actor=CLI)
    pooled = Item.objects.filter(kind="lesson", person__pool_of=agent)
    for name in ("ana", "ben"):
        keep(recovery(), person=directory.ensure_person(name))
    assert not pooled.exists()
    keep(recovery(), person=directory.ensure_person("cy"))
    assert pooled.count() == 1
