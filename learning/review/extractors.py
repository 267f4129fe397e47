"""Running the kinds' extractors as jobs, for the agents whose loops are switched on.

An extractor reads one conversation as it grows. A miner reads all of an owner's together.
One job takes a person's changed conversations through all the extractors, and then asks for the
miners. Each extractor has a job of its own too, in which it is tried again if it fails.
"""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext_lazy as _

from conversations.models import Conversation
from conversations.transcript import Turn
from foundation.encryption.keys import ErasedError
from foundation.hooks import Hook
from foundation.jobs.models import Job, Queue
from foundation.jobs.queue import Handler, job
from foundation.people import directory
from foundation.people.models import Agent, Loop, Person, learns_any
from learning.review import conf
from learning.review.readings import (
    CONVERSATIONS_AT_ONCE,
    Reading,
    Sitting,
    portions,
    save_cursors,
    unchanged,
)

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

__all__ = ["SPOKEN", "Mining", "Reading", "catch_up", "extractor", "extractor_of_many", "miner"]

logger = logging.getLogger(__name__)

# A headless run's prompts are a script's, unless a person has said otherwise of that agent.
SPOKEN = Q(headless=False) | Q(agent__learns_from_headless=True)


@Hook
def extracted(person_id: str) -> None:
    """Inside a transaction: some of this person's conversations have changed, and been read."""


@dataclass(frozen=True)
class Mining:
    """``owner`` is a person or an agent's pool, and ``conversations`` all that may be read."""

    job: Job
    owner: Person
    conversations: QuerySet[Conversation]


Extract = Callable[[Reading], str | None]
ExtractMany = Callable[[Sequence[Reading]], str | None]
Mine = Callable[[Mining], str | None]


@dataclass(frozen=True)
class _Learner:
    handler: Handler
    loop: Loop
    wanted: Callable[[], bool]

    def is_for(self, agent: Agent) -> bool:
        return agent.learns(self.loop) and self.wanted()


_EXTRACTORS: dict[_Learner, ExtractMany] = {}
_MINERS: list[_Learner] = []


def extractor(
    name: str,
    label: "StrOrPromise",
    loop: Loop,
    *,
    queue: str = Queue.EXTRACT,
    when: Callable[[], bool] = lambda: True,
) -> Callable[[Extract], Handler]:
    """It is run for a conversation that has changed, and calls ``reading.advance()`` when done."""
    register = extractor_of_many(name, label, loop, queue=queue, when=when)
    return lambda extract: register(lambda readings: _joined([*map(extract, readings)]))


def extractor_of_many(
    name: str,
    label: "StrOrPromise",
    loop: Loop,
    *,
    queue: str = Queue.EXTRACT,
    when: Callable[[], bool] = lambda: True,
) -> Callable[[ExtractMany], Handler]:
    """One that is given several conversations of one person, to spare queries."""

    def register(extract: ExtractMany) -> Handler:
        def work(run: Job, *, conversation: str) -> str | None:
            found = list(_readable(loop).select_related("person", "agent").filter(pk=conversation))
            if not found:
                return None
            readings = Sitting(run, found, [name]).readings(name)
            note = extract(readings)
            with unchanged(found[0].person_id, found) as kept:
                save_cursors(readings, kept)
            return note

        learner = _Learner(job(name, label, queue=queue)(work), loop, when)
        _EXTRACTORS[learner] = extract
        return learner.handler

    return register


def miner(
    name: str,
    label: "StrOrPromise",
    loop: Loop,
    *,
    queue: str = Queue.EXTRACT,
    when: Callable[[], bool] = lambda: True,
) -> Callable[[Mine], Handler]:
    """It is run once an owner's conversations have stopped changing for a moment."""

    def register(mine: Mine) -> Handler:
        def work(run: Job) -> str | None:
            owner = Person.objects.filter(pk=run.person_id).first()
            if owner is None:
                return None
            if owner.pool_of_id:
                conversations = _readable(loop).filter(agent=owner.pool_of_id, agent__pooling=True)
            else:
                conversations = _readable(loop).filter(person=owner)
            return mine(Mining(run, owner, conversations.order_by("started_at", "pk")))

        _MINERS.append(_Learner(job(name, label, queue=queue)(work), loop, when))
        return _MINERS[-1].handler

    return register


def names() -> list[str]:
    """Of the learners' jobs."""
    return [extract_news.name, *(one.handler.name for one in (*_EXTRACTORS, *_MINERS))]


def catch_up(conversations: QuerySet[Conversation]) -> None:
    """Have every learner look at these again: after a switch, a pause or a new model."""
    for person_id in set(conversations.values_list("person", flat=True)):
        with suppress(ErasedError), transaction.atomic():
            directory.lock(person_id)
            conversations.filter(person=person_id).update(news=F("news") + 1)
            extract_news.enqueue(person_id)


def _readable(loop: Loop) -> QuerySet[Conversation]:
    return Conversation.objects.filter(learns_any(loop), person__paused=False)


def learn_from(conversation: Conversation, new_turns: Sequence[Turn]) -> None:
    if conversation.agent.is_learning:
        extract_news.enqueue(conversation.person_id)


@job("review.extract", _("Learn from conversations"), queue=Queue.EXTRACT)
def extract_news(run: Job) -> str | None:
    """One sitting, so that a long history holds up no other work."""
    rows = Conversation.objects.filter(person=run.person_id, person__paused=False, news__gt=0)
    oldest = rows.select_related("person", "agent").order_by("updated_at", "pk")
    waiting = list(oldest[: CONVERSATIONS_AT_ONCE + 1])
    if not waiting:
        return None
    conversations = next(portions(waiting))
    if len(conversations) < len(waiting):
        extract_news.enqueue(run.person_id)
    readings, note = _extract(Sitting(run, conversations, names()))
    with unchanged(conversations[0].person_id, conversations) as kept:
        save_cursors(readings, kept)
        for news in {one.news for one in conversations}:
            read = [one.pk for one in conversations if one.news == news and one.pk in kept]
            Conversation.objects.filter(pk__in=read, news=news).update(news=0)
        if len(kept) < len(conversations):
            extract_news.enqueue(run.person_id)
        for agent in {one.agent for one in conversations}:
            _request_mining(conversations[0].person, agent)
        extracted(conversations[0].person_id)
    return note


def _extract(sitting: Sitting) -> tuple[list[Reading], str | None]:
    done: list[Reading] = []
    notes = []
    for learner, extract in _EXTRACTORS.items():
        own, name = learner.handler, learner.handler.name
        readings = [one for one in sitting.readings(name) if learner.is_for(one.conversation.agent)]
        if readings and own.queue == Queue.EXTRACT:
            try:
                notes.append(extract(readings))
            except ErasedError:
                raise
            except Exception as error:
                logger.warning("%s raised %s, and is run by itself.", name, type(error).__name__)
            else:
                done += readings
                continue
        for one in readings:
            own.enqueue(one.conversation.person_id, conversation=one.conversation.pk)
    return done, _joined(notes)


def _request_mining(person: Person, agent: Agent) -> None:
    owners = [person, *([directory.pool_of(agent)] if agent.pooling else [])]
    for learner in _MINERS:
        for owner in owners if learner.is_for(agent) else ():
            learner.handler.enqueue(owner.pk, settle=conf.MINING_DELAY())


def _joined(notes: Sequence[str | None]) -> str | None:
    return " ".join(dict.fromkeys(filter(None, notes))) or None


@job("review.catch_up", _("Learn from earlier conversations"), queue=Queue.EXTRACT)
def _catch_up(run: Job, **filters: str) -> None:
    catch_up(Conversation.objects.filter(**filters))


def after_switch(agent: Agent) -> None:
    _catch_up.enqueue(None, agent=agent.pk)


def after_pause(person: Person) -> None:
    _catch_up.enqueue(person.pk, person=person.pk)
