"""History that would cost a lot to read waits until someone has seen the estimate."""

import math

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from conversations.models import Conversation
from foundation.audit.actors import SYSTEM, Actor
from foundation.audit.log import Action
from foundation.errors import SetupError
from foundation.jobs.models import Job, Queue
from foundation.jobs.queue import job
from foundation.people.directory import lock
from learning.llm import conf, configuration
from learning.llm.models import Hold
from learning.review.models import Cursor
from learning.study import jobs, sizes, unread
from learning.study.unread import Estimate, Stretch

RELEASED = Action("llm.released", _("Let the LLM read waiting conversations"))
SKIPPED = Action("llm.skipped", _("Kept waiting conversations from the LLM"))


def held(holds: QuerySet[Hold]) -> QuerySet[Conversation]:
    return Conversation.objects.filter(pk__in=holds.values("conversation"))


def estimate(conversations: QuerySet[Conversation]) -> Estimate:
    readable = unread.readable().filter(pk__in=conversations.values("pk"))
    return unread.estimate(readable, sizes.for_model())


def days_for(estimated: Estimate) -> int:
    return math.ceil(estimated.tokens / max(configuration.daily_tokens(), 1))


def is_small(estimated: Estimate) -> bool:
    return estimated.tokens <= conf.LARGE_IMPORT() and jobs.reads_by_itself()


@transaction.atomic
def release(*, conversations: QuerySet[Conversation], actor: Actor, again: bool = False) -> None:
    """A person who calls this has seen the estimate, and the notice if the reader is a command."""
    if again:
        Cursor.objects.filter(
            conversation__in=conversations, extractor__in=(unread.CURSOR, unread.SKIPPED)
        ).delete()
    chosen = list(unread.among(conversations).order_by("person"))
    if actor.is_person:
        agreed = estimate(conversations)
        configuration.agree(actor=actor)
        RELEASED.record(actor, conversations=agreed.conversations, tokens=agreed.tokens)
    for person_id in dict.fromkeys(conversation.person_id for conversation in chosen):
        lock(person_id)
        if actor.is_person:
            jobs.read.enqueue(person_id, now=True)
        else:
            jobs.read.enqueue(person_id)
    for conversation in chosen:
        jobs.let_through(conversation)
    Hold.objects.filter(conversation__in=conversations).delete()


@transaction.atomic
def skip(*, conversations: QuerySet[Conversation], actor: Actor) -> None:
    """The turns so far are never sent to a model. Later ones are, as usual."""
    chosen = list(conversations.order_by("person"))
    for conversation in chosen:
        lock(conversation.person_id)
        Hold.objects.filter(conversation=conversation).delete()
        Cursor.objects.get_or_create(
            conversation=conversation, extractor=unread.SKIPPED, person_id=conversation.person_id
        )
        unread.advance(
            conversation.person_id, [Stretch(conversation.pk, 0, conversation.turn_count)]
        )
    if chosen:
        SKIPPED.record(actor, conversations=len(chosen))


@job("llm.survey", _("Estimate what the LLM has not read"), queue=Queue.EXTRACT)
def survey(run: Job) -> None:
    """For conversations that were stored before there was a model."""
    waiting = unread.among(unread.readable())
    for pk in list(waiting.exclude(pk__in=jobs.admitted(waiting)).values_list("pk", flat=True)):
        with transaction.atomic():
            if conversation := Conversation.objects.filter(pk=pk).first():
                _hold(conversation, "")


def hold_while_importing(conversation: Conversation, run: str) -> None:
    if configuration.is_configured():
        _hold(conversation, run)


def release_if_small(run: str) -> None:
    conversations = held(Hold.objects.filter(run=run))
    try:
        if conversations.exists() and is_small(estimate(conversations)):
            release(conversations=conversations, actor=SYSTEM)
    except SetupError:
        # A broken prompt or setting must not stop an import. The job will report it.
        release(conversations=conversations, actor=SYSTEM)


def _hold(conversation: Conversation, run: str) -> None:
    """One that is held already stays with the import whose estimate is unanswered."""
    Hold.objects.get_or_create(
        conversation=conversation, defaults={"run": run, "person_id": conversation.person_id}
    )
