"""Loading the demo: import the older conversations, review them, then import the recent ones."""

import time

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from bridge.targets.actions import add_target
from conversations.models import Conversation
from conversations.store import store
from foundation.audit.actors import Actor, ActorKind
from foundation.jobs import runner
from foundation.jobs.models import Job, JobState, Queue
from foundation.jobs.queue import LONGEST_SETTLING, job
from foundation.people import demo, directory
from foundation.people.agents import ensure_agent
from foundation.people.models import Person, Project
from signoff.demo import history, past_decisions, removal

NAME = demo.NAME


@transaction.atomic
def start(*, actor: Actor) -> Person:
    person = directory.start_again(identifier=NAME, actor=actor)
    if not Conversation.objects.filter(person=person).exists():
        load.enqueue(person.pk, actor=str(actor))
    return person


@job("demo.load", _("Load the demo"), queue=Queue.EXTRACT, attempts=1)
def load(run: Job, *, actor: str) -> None:
    person, admin = Person.objects.get(pk=str(run.person_id)), Actor.parse(actor)
    agent, _created = ensure_agent(name=NAME, actor=admin, learn=True)
    # Not the admin, whose Undo would then take back the demo's decisions.
    reviewer = Actor(ActorKind.LINK, person.pk)
    for recent in (False, True):
        for transcript in history.transcripts(recent=recent):
            store(transcript=transcript, person=person, agent=agent, by_hand=True)
        _learn(run)
        if not recent:
            _add_targets(person, admin)
        (past_decisions.afterwards if recent else past_decisions.first_review)(
            person, agent, reviewer
        )
        run.progress(1 + recent, 2)


def _add_targets(person: Person, actor: Actor) -> None:
    """So that its cards show what approval writes, and none asks for a real file."""
    for project in (None, *Project.objects.filter(person=person)):
        place = removal.folder() / (project.name if project else "")
        place.mkdir(parents=True, exist_ok=True)
        for type, name in (("markdown", "AGENTS.md"), ("skills", "skills")):
            location = str(place / name)
            add_target(person=person, type=type, location=location, project=project, actor=actor)


def _learn(run: Job) -> None:
    """Run the extractors here, since this job may be holding their queue's only runner."""
    jobs = Job.objects.filter(person=run.person_id, queue=Queue.EXTRACT).exclude(pk=run.pk)
    soon = timezone.now() + LONGEST_SETTLING
    settling = jobs.filter(state=JobState.QUEUED, attempts=0, run_after__lt=soon)
    while True:
        while runner.run_next(jobs) or jobs.filter(state=JobState.RUNNING).exists():
            time.sleep(0.01)
        if not settling.update(run_after=timezone.now()):
            return
