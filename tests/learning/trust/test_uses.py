from datetime import timedelta

import pytest
from django.utils import timezone

from conversations.transcript import CallStatus, Origin, ToolCall, Turn
from foundation.ids import new_id
from foundation.jobs import runner
from foundation.jobs.models import Job
from learning.trust.models import Outcome
from learning.trust.uses import note_handout
from tests.helpers import approved, reply, shell

ASK = "run the integration tests"


@pytest.fixture
def lesson(person):
    return approved(person, "lesson", "Start the database before running pytest.")


@pytest.fixture
def hand_out(person, agent, lesson):
    return lambda **known: note_handout(person=person, agent=agent, item_ids=[lesson.pk], **known)


@pytest.fixture
def counted(run_jobs):
    def counted():
        run_jobs()
        return list(Outcome.objects.order_by("position").values_list("via", "successes"))

    return counted


@pytest.mark.parametrize("known", [{"conversation": "c1"}, {"request": ASK.upper()}, {}])
def test_a_conversations_outcome_goes_once_to_what_it_was_served(
    known, hand_out, converse, counted
):
    hand_out(**known)
    converse(ASK, reply("They fail."), id="c1", succeeded=False)
    assert counted() == [("conversation", 0)]
    hand_out(conversation="c1")
    converse("thanks", id="c1", succeeded=False)
    assert counted() == [("conversation", 0)]


def test_other_and_older_conversations_get_no_credit(hand_out, converse, counted):
    hand_out(conversation="c1")
    converse(ASK, id="c2", succeeded=True)
    hand_out(request=ASK)
    long_ago = timezone.now() - timedelta(days=30)
    converse(Turn(new_id(), Origin.TYPED, ASK, long_ago), succeeded=True)
    assert counted() == []


@pytest.mark.parametrize(
    ("following", "expected"),
    [
        ([shell("pytest"), reply("All pass.")], [("inferred", 1)]),
        ([shell("pytest"), reply("All pass."), "No problem, thanks."], [("inferred", 1)]),
        (
            [shell("pytest"), shell("ls", status=CallStatus.CANCELLED), reply("Done.")],
            [("inferred", 1)],
        ),
        (
            [shell("pytest"), reply("Done."), "No, that's wrong. Use the other suite."],
            [("inferred", 0)],
        ),
        ([reply("Starting."), Turn("stop", Origin.HARNESS, "[Request interrupted by user]")], []),
        ([shell("pytest", status=CallStatus.CANCELLED)], []),
        ([shell("pytest", status=CallStatus.FAILED), reply("It broke.")], []),
    ],
)
def test_an_outcome_is_inferred_from_what_follows(following, expected, hand_out, converse, counted):
    hand_out(request=ASK)
    converse(ASK, *following)
    assert counted() == expected


def test_a_report_takes_the_place_of_the_inference(hand_out, converse, counted, lesson):
    hand_out(request=ASK)
    converse(ASK, reply("All pass."), id="c1")
    assert counted() == [("inferred", 1)]
    converse(id="c1", succeeded=False)
    assert counted() == [("conversation", 0)]
    standing = lesson.standings.get()
    assert (standing.uses, standing.successes, standing.deficit) == (1, 0, 1)


def test_a_live_task_is_finished_only_once_it_has_gone_quiet(
    hand_out, converse, counted, time_machine
):
    hand_out(request=ASK)
    converse(ASK, reply("All pass."), by_hand=False)
    assert counted() == []
    time_machine.move_to(timezone.now() + timedelta(minutes=31))
    runner.run_next(Job.objects.filter(name="trust.settle"))
    assert counted() == [("inferred", 1)]


@pytest.mark.parametrize("succeeded", [True, False, None])
def test_a_lesson_that_had_no_part_in_the_work_gets_no_outcome(
    succeeded, hand_out, converse, counted
):
    hand_out(conversation="c1")
    converse("Fix the typo", shell("git diff"), reply("Done."), id="c1", succeeded=succeeded)
    assert counted() == []


@pytest.mark.parametrize("known", [{"request": ASK}, {}])
def test_a_conversation_that_was_over_before_the_handout_gets_no_credit(
    known, hand_out, converse, counted
):
    hand_out(**known)
    earlier = timezone.now() - timedelta(minutes=20)
    converse(Turn(new_id(), Origin.TYPED, ASK, earlier), succeeded=True)
    assert counted() == []


def test_a_skill_counts_only_where_it_was_loaded_or_followed(person, agent, converse, counted):
    text = (
        "---\nname: release\ndescription: Cut a release.\n---\nRun `make dist`, then `make push`.\n"
    )
    skill = approved(person, "skill", text)

    def load(output):
        call = ToolCall("Skill", {"skill": "release"}, output, CallStatus.OK)
        return Turn(new_id(), Origin.TOOL, call=call)

    for name, (work, outcomes) in {
        "unused": ([shell("make lint")], 0),
        "unknown": ([load("Unknown skill: release"), shell("ls")], 0),
        "followed": ([shell("make dist"), shell("make push")], 1),
        "loaded": ([load("Launching skill: release"), shell("make dist")], 2),
    }.items():
        note_handout(person=person, agent=agent, item_ids=[skill.pk], conversation=name)
        converse("Cut a release", *work, reply("Done."), id=name, succeeded=True)
        assert len(counted()) == outcomes, name
