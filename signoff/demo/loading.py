"""Loading the demo: import the older conversations, review them, then import the recent ones."""

import time

from django.db import transaction
from django.utils.translation import gettext_lazy as _

from learning.audit.actors import Actor
from learning.conversations.models import Conversation
from learning.conversations.storing import store
from learning.jobs import runner
from learning.jobs.models import Job, JobState, Queue
from learning.jobs.queue import job
from learning.people import demo, directory
from learning.people.agents import ensure_agent
from learning.people.models import Person
from signoff.demo import history, reviewing

NAME = demo.NAME


@transaction.atomic
def start(*, actor: Actor) -> Person:
    person = directory.start_again(identifier=NAME, actor=actor)
    if not Conversation.objects.filter(person=person).exists():
        load.enqueue(person.pk, actor=str(actor))
    return person


@job("demo.load", _("Load the demo"), queue=Queue.EXTRACT, attempts=1)
def load(run: Job, *, actor: str) -> None:
    person, reviewer = Person.objects.get(pk=str(run.person_id)), Actor.parse(actor)
    agent, _created = ensure_agent(name=NAME, actor=reviewer, learn=True)
    for recent in (False, True):
        for transcript in history.transcripts(recent=recent):
            store(transcript=transcript, person=person, agent=agent, by_hand=True)
        _learn(run)
        (reviewing.afterwards if recent else reviewing.first_review)(person, agent, reviewer)
        run.progress(1 + recent, 2)


def _learn(run: Job) -> None:
    """Run the extractors here, since this job may be holding their queue's only runner."""
    jobs = Job.objects.filter(person=run.person_id, queue=Queue.EXTRACT).exclude(pk=run.pk)
    for waiting in jobs.filter(state=JobState.QUEUED).order_by("created_at"):
        runner.run(waiting)
    while runner.run_next(jobs) or jobs.filter(state=JobState.RUNNING).exists():
        time.sleep(0.01)
