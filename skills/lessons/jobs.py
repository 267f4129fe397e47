"""When signals are read from conversations, and when they are reviewed."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from django.db import transaction
from django.utils.translation import gettext_lazy as _
from pydantic import TypeAdapter

from conversations.models import Conversation
from conversations.transcript import Origin, Turn
from foundation.audit.actors import Actor
from foundation.jobs import schedules
from foundation.jobs.models import Job, JobState, Queue
from foundation.jobs.queue import job
from foundation.people.directory import lock, pool_of
from foundation.people.models import Agent, Person, Project, learns_any
from learning.review import extractors
from learning.review.conf import MINING_DELAY
from learning.review.extractors import Mining, Reading
from learning.review.models import Scope
from skills import conf, loops
from skills.lessons import expiry, lesson_proposals, signal_review, signal_store
from skills.lessons.models import Backlog, StoredPattern, StoredSignal
from skills.lessons.signal_store import Findings
from skills.library import synthesis
from skills.signals import patterns
from skills.signals.detector import Past, detect
from skills.signals.patterns import Lesson

_POOLED_SIGNALS = 20_000
_PAST = TypeAdapter(Past)


@extractors.extractor_of_many("lessons.read", _("Read signals"), loops.LESSONS)
def read(readings: Sequence[Reading]) -> None:
    person = readings[0].person
    for agent in dict.fromkeys(one.conversation.agent for one in readings):
        own = [one for one in readings if one.conversation.agent == agent]
        new = [turn for one in own for turn in one.unread]
        signal_store.renew(person, agent, [_findings(one) for one in own])
        note_activity(
            person,
            agent,
            typed_turns=sum(turn.origin is Origin.TYPED for turn in new),
            tool_calls=sum(turn.call is not None for turn in new),
            ended=any(one.conversation.ended for one in own),
        )


def _findings(reading: Reading) -> Findings:
    conversation, window = reading.conversation, reading.window()
    transcript = replace(conversation.transcript(()), headless=not reading.is_spoken)

    def earlier_calls(count: int) -> list[Turn]:
        calls = conversation.turns.filter(position__lt=window.start).exclude(status="")
        return [row.value() for row in calls.order_by("-position")[:count]][::-1]

    past = _PAST.validate_python(reading.bookmark.get("past", {}))
    if (found := detect(transcript, window, past, earlier_calls)) is None:
        reading.bookmark = {}
        return _findings(reading)
    reading.advance(window=found.window, past=_PAST.dump_python(found.past, mode="json"))
    return Findings(conversation, window.start, found.signals)


@transaction.atomic
def note_activity(
    person: Person, agent: Agent, *, typed_turns: int, tool_calls: int, ended: bool = False
) -> None:
    """Asks for a review once enough has happened, or when nothing more is to come."""
    lock(person.pk)
    backlog, _created = Backlog.objects.get_or_create(person=person, agent=agent)
    backlog.typed_turns += typed_turns
    backlog.tool_calls += tool_calls
    backlog.save()
    if (
        backlog.typed_turns >= conf.REVIEW_TYPED_TURNS()
        or backlog.tool_calls >= conf.REVIEW_CALLS()
    ):
        review.enqueue(person.pk, settle=1, agent=agent.pk)
    elif ended:
        review.enqueue(person.pk, settle=MINING_DELAY(), agent=agent.pk)


@job("lessons.review", _("Review signals"), queue=Queue.EXTRACT)
def review(run: Job, *, agent: str) -> None:
    readers = (extractors.extract_news.name, read.name)
    unread = Job.objects.filter(person=run.person_id, name__in=readers, state=JobState.QUEUED)
    if unread.filter(attempts=0).exists():
        # An import is judged whole. The limit on unreviewed signals keeps this from going on.
        review.enqueue(run.person_id, settle=1, agent=agent)
    elif person := Person.objects.filter(pk=run.person_id).first():
        # Skills come first, so that their steps are not proposed again one by one.
        synthesis.mine.run_now(person.pk)
        reviewer = Agent.objects.get(pk=agent)
        signal_review.review(person, reviewer)
        if reviewer.pooling:
            pool.enqueue(pool_of(reviewer).pk, settle=MINING_DELAY())


@extractors.miner("lessons.pool", _("Look for lessons across people"), loops.LESSONS)
def pool(mining: Mining) -> None:
    if not (agent_id := mining.owner.pool_of_id):
        return
    synthesis.mine.run_now(mining.owner.pk)
    rows = StoredSignal.objects.filter(conversation__in=mining.conversations).exclude(pattern="")
    latest = list(rows.order_by("-at")[:_POOLED_SIGNALS])[::-1]
    people = {row.conversation_id: row.person_id for row in latest}
    judged = map(patterns.judge, patterns.group(row.value() for row in latest))
    shared = [
        lesson
        for lesson in judged
        if isinstance(lesson, Lesson)
        and len({people[each.conversation] for each in lesson.signals}) >= conf.MIN_PEOPLE()
    ]
    lesson_proposals.propose_all(mining.owner, agent_id, Scope(), shared)


@job("lessons.sweep", _("Review waiting signals, and expire old claims"))
def sweep(run: Job) -> None:
    waiting = StoredSignal.objects.filter(reviewed=False).values_list("person", "agent")
    outdated = StoredPattern.objects.filter(
        learns_any(loops.LESSONS), outdated=True, person__paused=False
    ).values_list("person", "agent")
    for person_id, agent_id in waiting.union(outdated):
        review.enqueue(person_id, agent=agent_id)
    expiry.expire_due()


schedules.every(timedelta(minutes=conf.REVIEW_MINUTES()))(sweep)


def before_deletion(conversation: Conversation, actor: Actor) -> None:
    signal_store.withdraw(StoredSignal.objects.filter(conversation=conversation))
    review.enqueue(conversation.person_id, agent=conversation.agent_id)


def after_blanking(conversation: Conversation) -> None:
    signal_store.withdraw(StoredSignal.objects.filter(conversation=conversation))
    read.enqueue(conversation.person_id, conversation=conversation.pk)


def after_merge(into: Project) -> None:
    moved = StoredPattern.objects.filter(project=into)
    moved.update(outdated=True)
    for agent_id in set(moved.values_list("agent", flat=True)):
        review.enqueue(into.person_id, agent=agent_id)
