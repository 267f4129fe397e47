from importlib import import_module

import pytest
from django.apps import apps

from foundation.audit.actors import CLI
from learning.review import decisions
from learning.review.citations import Citation
from learning.review.drafts import Draft
from learning.review.kinds import KINDS
from learning.review.models import Item
from learning.review.proposals import propose
from tests.helpers import pending, shell
from tests.learning.study.notes import inbox, note

KEPT = ["Lives in Lisbon", "Let's roll back", "By hand"]
JUNK = ["Doesn't like turn", "Nah, roll that back", "This branch"]


@pytest.fixture
def upgraded(converse, person, run_jobs):
    """An inbox as the first release left it, with one proposal that somebody snoozed."""
    conversation = converse(
        "I live in Lisbon.", shell("git log"), "Nah, roll that back", cwd="/shop"
    )
    run_jobs()
    cited = [Citation(conversation.read_turns()[1].id)]

    def proposed(kind, text, source):
        draft = Draft(kind=kind, payload=KINDS[kind].parse(text), source=source, citations=cited)
        return propose(person=person, draft=draft).item

    decisions.snooze(item=proposed("lesson", KEPT[1], "lessons.signals"), revision=1, actor=CLI)
    cited = [Citation(conversation.read_turns()[-1].id)]
    pending(person, "lesson", KEPT[2])
    proposed("fact", JUNK[0], "profile.rules")
    proposed("lesson", JUNK[1], "lessons.signals")
    proposed("scenario", JUNK[2], "scenarios.discover")
    import_module("learning.study.migrations.0002_from_earlier_readers").carry_over(apps, None)


def test_what_todays_reading_would_not_propose_is_cleared_in_one_undoable_step(upgraded, cli):
    assert len(cli.json("study", "clear", "--yes")["cleared"]) == 3
    assert inbox() == KEPT
    cli.json("undo")
    assert inbox() == KEPT + JUNK


def test_they_are_cleared_in_the_browser_and_bar_no_better_proposal(upgraded, web, run_jobs, study):
    assert (
        "Clear old proposals" in web.get(Item.objects.get(kind="scenario").get_absolute_url()).text
    )
    web.get("/study/")
    run_jobs()
    listed = web.get("/study/").context["old"]
    web.post("/study/clear/", {"items": " ".join(item.pk for item in Item.objects.all())})
    assert (len(listed), inbox()) == (3, KEPT)
    assert study(note(JUNK[1], JUNK[1], kind="lesson"))["proposed"] == {"lesson": 1}
