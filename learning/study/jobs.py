"""The configured model reads by itself, a packet to a job, whatever has been let through to it.

A conversation is let through by getting a cursor: when it arrives while a model is set, or when a
person agrees to the estimate. A hold keeps it back all the same.
"""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Exists, Min, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from conversations import store
from conversations.models import Conversation
from conversations.transcript import Turn
from foundation.jobs.models import Job, Queue
from foundation.jobs.queue import job
from foundation.people import directory
from foundation.people.models import Person
from learning.llm import configuration
from learning.llm.ask import ask
from learning.llm.conf import QUIET_MINUTES
from learning.llm.errors import BadRequestError, UnusableReplyError
from learning.llm.models import Hold
from learning.llm.waiting_jobs import when_possible
from learning.review.conf import MINING_DELAY
from learning.review.models import Cursor
from learning.study import reader, sizes, unread
from learning.study.answers import MOST_NOTES, Answer
from learning.study.packets import Packet
from learning.study.prompt import PROMPT


@job("study.read", gettext_lazy("Study a packet with the model"), queue=Queue.LLM)
def read(run: Job, *, now: bool = False) -> str | None:
    """With ``now``, conversations that may still be going on are read as well."""
    person = Person.objects.filter(pk=run.person_id).first()
    if person is None or not configuration.is_configured():
        return None
    Hold.objects.filter(run=run.pk).delete()
    strict = configuration.is_strict()
    size, due = sizes.for_model(), _due(person, now)
    if (packet := reader.next_packet(person, due, size)) is None:
        _wake_when_quiet(person)
        return None
    try:
        with when_possible(run):
            answer = ask(
                PROMPT, packet.data, Answer, max_tokens=size.reply, salvage=True, cut_short=strict
            )
    except (UnusableReplyError, BadRequestError):
        _set_aside(person, packet, run)
        raise
    notes = answer.value.notes[:MOST_NOTES]
    try:
        report = reader.take(person, packet, notes, strict=strict)
    except store.PausedError as error:
        return str(error)  # Resuming reads the packet again.
    if due.exists():
        read.enqueue(person.pk, **run.arguments)
    else:
        _wake_when_quiet(person)
    return _summary(report, whole=answer.whole)


@job("study.wake", gettext_lazy("Wait for a conversation to end"))
def wake(run: Job) -> None:
    read.enqueue(run.person_id)


def reads_by_itself() -> bool:
    return configuration.is_configured() and configuration.is_agreed()


def let_through(conversation: Conversation) -> None:
    Cursor.objects.get_or_create(
        conversation=conversation,
        extractor=unread.CURSOR,
        defaults={"person_id": conversation.person_id},
    )


def admitted(conversations: QuerySet[Conversation]) -> QuerySet[Conversation]:
    return conversations.filter(
        Exists(Cursor.objects.filter(conversation=OuterRef("pk"), extractor=unread.CURSOR)),
        ~Exists(Hold.objects.filter(conversation=OuterRef("pk"))),
    )


def _due(person: Person, now: bool) -> QuerySet[Conversation]:
    # Most agents never say that a conversation is over, so silence has to.
    over = Q(ended=True) | Q(updated_at__lte=timezone.now() - timedelta(minutes=QUIET_MINUTES()))
    return admitted(unread.of(person)).filter(Q() if now else over)


def _wake_when_quiet(person: Person) -> None:
    if since := admitted(unread.of(person)).aggregate(first=Min("updated_at"))["first"]:
        wake.enqueue(person.pk, at=since + timedelta(minutes=QUIET_MINUTES()))


@transaction.atomic
def _set_aside(person: Person, packet: Packet, run: Job) -> None:
    """A packet that the model can't answer must not be sent again with every new conversation.
    Retrying this job takes it up again."""
    directory.lock(person.pk)
    living = Conversation.objects.filter(pk__in=[each.conversation for each in packet.stretches])
    Hold.objects.bulk_create(
        [Hold(person=person, conversation=one, run=run.pk) for one in living], ignore_conflicts=True
    )


def _summary(report: reader.Report, *, whole: bool) -> str:
    """Counts alone: a job's note is not sealed."""
    counts = Counter(proposed=report.proposed.total(), waiting=report.waiting)
    counts.update(joined=report.kept - counts.total(), dropped=len(report.dropped))
    note = _(
        "Proposed: %(proposed)d. Added to what is known: %(joined)d. "
        "Waiting for support: %(waiting)d. Dropped: %(dropped)d."
    )
    cut = "" if whole else _("Only part of the reply could be read, so some may be missing.")
    return f"{note % counts} {cut}".strip()


def after_storing(conversation: Conversation, new_turns: Sequence[Turn]) -> None:
    if conversation.agent.is_learning and reads_by_itself():
        let_through(conversation)
        read.enqueue(conversation.person_id, settle=MINING_DELAY())


def after_pause(person: Person) -> None:
    if reads_by_itself():
        read.enqueue(person.pk)


def _hand_over(run: Job, *, conversation: str, **part: Any) -> None:
    """A request that was still to be made means that its conversation was not read after all."""
    with transaction.atomic():
        if found := Conversation.objects.filter(pk=conversation).first():
            directory.lock(found.person_id)
            let_through(found)
            if part:
                Cursor.objects.filter(conversation=found, extractor=unread.CURSOR).update(
                    position=0
                )
            read.enqueue(found.person_id, settle=MINING_DELAY())


def take_over(name: str) -> None:
    """For a job with which release 0.1.0 had a model read a conversation. Some may be queued."""
    for each in (name, f"{name}.request"):
        job(each, gettext_lazy("Hand a conversation to the study"))(_hand_over)
