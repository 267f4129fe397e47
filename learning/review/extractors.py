"""Running the kinds' extractors as jobs, for the agents whose loops are switched on.

An extractor reads one conversation as it grows. A miner reads all of an owner's together.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _

from conversations.models import Conversation
from conversations.transcript import Turn
from foundation.jobs.models import Job, Queue
from foundation.jobs.queue import Handler, job
from foundation.people import directory
from foundation.people.models import Agent, Loop, Person
from learning.review import conf
from learning.review.models import Cursor

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


# A headless run's prompts are a script's, unless a person has said otherwise of that agent.
SPOKEN = Q(headless=False) | Q(agent__learns_from_headless=True)


@dataclass
class Reading:
    """``position`` counts the turns that this extractor has read before."""

    job: Job
    conversation: Conversation
    extractor: str
    position: int

    @property
    def person(self) -> Person:
        return self.conversation.person

    @property
    def is_spoken(self) -> bool:
        return not self.conversation.headless or self.conversation.agent.learns_from_headless

    @cached_property
    def turns(self) -> list[Turn]:
        return self.conversation.read_turns()

    @property
    def unread(self) -> list[Turn]:
        return self.turns[self.position :]

    def advance(self, position: int | None = None) -> None:
        """Record that the turns before ``position``, by default all of them, are dealt with."""
        self.position = len(self.turns) if position is None else position
        Cursor.objects.update_or_create(
            conversation=self.conversation,
            extractor=self.extractor,
            defaults={"position": self.position, "person_id": self.conversation.person_id},
        )


@dataclass(frozen=True)
class Mining:
    """``owner`` is a person or an agent's pool, and ``conversations`` all that may be read."""

    job: Job
    owner: Person
    conversations: QuerySet[Conversation]


Extract = Callable[[Reading], str | None]
Mine = Callable[[Mining], str | None]


@dataclass(frozen=True)
class _Learner:
    handler: Handler
    loop: Loop
    wanted: Callable[[], bool]


_EXTRACTORS: list[_Learner] = []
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

    def register(extract: Extract) -> Handler:
        def work(run: Job, *, conversation: str) -> str | None:
            found = (
                _readable(loop).select_related("person", "agent").filter(pk=conversation).first()
            )
            if found is None:
                return None
            cursor = Cursor.objects.filter(conversation=found, extractor=name).first()
            return extract(Reading(run, found, name, cursor.position if cursor else 0))

        _EXTRACTORS.append(_Learner(job(name, label, queue=queue)(work), loop, when))
        return _EXTRACTORS[-1].handler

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
    return [learner.handler.name for learner in (*_EXTRACTORS, *_MINERS)]


def catch_up(conversations: QuerySet[Conversation]) -> None:
    """Have every learner look at these again: after a switch, a pause or a new model."""
    for conversation in conversations.select_related("person", "agent").iterator():
        learn_from(conversation, ())


def _readable(loop: Loop) -> QuerySet[Conversation]:
    return Conversation.objects.filter(person__paused=False, **{f"agent__learns_{loop}": True})


def learn_from(conversation: Conversation, new_turns: Sequence[Turn]) -> None:
    agent = conversation.agent
    for learner in _EXTRACTORS:
        if agent.learns(learner.loop) and learner.wanted():
            learner.handler.enqueue(conversation.person_id, conversation=conversation.pk)
    owners = [conversation.person_id, *([directory.pool_of(agent).pk] if agent.pooling else [])]
    for learner in _MINERS:
        if agent.learns(learner.loop) and learner.wanted():
            for owner in owners:
                learner.handler.enqueue(owner, settle=conf.MINING_DELAY())


@job("review.catch_up", _("Learn from earlier conversations"), queue=Queue.EXTRACT)
def _catch_up(run: Job, **filters: str) -> None:
    catch_up(Conversation.objects.filter(**filters))


def after_switch(agent: Agent) -> None:
    _catch_up.enqueue(None, agent=agent.pk)


def after_pause(person: Person) -> None:
    _catch_up.enqueue(person.pk, person=person.pk)
