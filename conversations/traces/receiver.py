"""An exporter sends each span when it ends, so children come first and the root comes last.

The ancestors say whether a prompt was a person's or an agent's, and often whose conversation it
is. So the spans of an unfinished trace wait, sealed, until its root comes or it falls silent.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from datetime import timedelta
from typing import Protocol

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from conversations.formats.otel import NO_CONTENT, PERSON, Teller
from conversations.formats.span_steps import attribute
from conversations.formats.spans import Span
from conversations.formats.values import plain
from conversations.models import Conversation
from conversations.store import PausedError, store
from conversations.traces import conf
from conversations.traces.models import TracePiece
from foundation.audit.actors import Actor
from foundation.encryption import keys
from foundation.errors import SignoffError
from foundation.jobs import schedules
from foundation.jobs.models import Job
from foundation.jobs.queue import job
from foundation.people import directory
from foundation.people.models import ME, Agent, Person, Receipt

_REMEMBERED_FOR = timedelta(hours=1)
_KEPT_SPANS = 2000


class Caller(Protocol):
    """Whose token came with the spans. ``bound`` names the only person that it reaches."""

    @property
    def agent(self) -> Agent: ...

    @property
    def bound(self) -> str: ...

    def ensure_person(self, named: str | None) -> Person: ...


@dataclass
class Received:
    """OTLP's partial success. A message with no rejected spans is a warning."""

    rejected: int = 0
    message: str = ""


def receive(*, caller: Caller, spans: Iterable[Span]) -> Received:
    traces: dict[str, list[Span]] = defaultdict(list)
    for span in sorted(spans, key=lambda span: span.start):
        traces[span.trace].append(span)
    received, teller = Received(), Teller()
    for name, members in traces.items():
        trace = keys.installation_key().digest("trace", caller.agent.pk, caller.bound, name)
        waiting = TracePiece.objects.filter(trace=trace)
        if not any(map(_is_gen_ai, members)) and not waiting.exists():
            continue
        try:
            person = _named(caller, members)
            if not _has_root(members):
                _hold(trace, person, caller.agent, members)
            elif not _tell(trace, person, caller.agent, members, teller):
                received.message = received.message or NO_CONTENT
        except SignoffError as error:
            if error.http_status >= 500:
                raise
            waiting.delete()
            received.rejected, received.message = received.rejected + len(members), str(error)
    return received


@job("traces.store", _("Store an unfinished trace"))
def store_waiting(run: Job, *, trace: str) -> str | None:
    waiting = TracePiece.objects.filter(trace=trace)
    piece = next((piece for piece in waiting if not piece.conversation), None)
    try:
        return (
            None if piece is None or _tell(trace, None, piece.agent, [], Teller()) else NO_CONTENT
        )
    except SignoffError as error:
        if error.http_status < 500:
            waiting.delete()
        raise


@schedules.every(_REMEMBERED_FOR)
@job("traces.tidy", _("Forget traces that never finished"))
def tidy(run: Job) -> None:
    for piece in TracePiece.objects.filter(created_at__lt=timezone.now() - _REMEMBERED_FOR):
        if piece.conversation:
            piece.delete()


def drop_copies(conversation: Conversation, actor: Actor) -> None:
    drop_stored(conversation)


def drop_stored(conversation: Conversation) -> None:
    for piece in TracePiece.objects.filter(person=conversation.person_id):
        if piece.conversation == conversation.source_id:
            piece.delete()


def drop_unnamed(person: Person, receipt: Receipt) -> None:
    """Spans that name nobody yet are theirs if their trace is, and else would become ``me``'s."""
    unnamed = TracePiece.objects.filter(person=None)
    named = TracePiece.objects.exclude(person=None)
    unnamed.filter(trace__in=named.filter(person=person).values("trace")).delete()
    if person.identifier == ME:
        unnamed.exclude(trace__in=named.values("trace")).delete()


def _is_gen_ai(span: Span) -> bool:
    prefixes = ("gen_ai.", "llm.", "gcp.vertex.agent.", "openinference.")
    return bool(span.events) or any(name.startswith(prefixes) for name in span.attributes)


def _has_root(spans: list[Span]) -> bool:
    return any(not span.parent.strip("0") for span in spans)


def _named(caller: Caller, spans: list[Span]) -> Person | None:
    """A bound token speaks for its person, whatever user id the application gives them."""
    named = attribute(spans, PERSON[:1] if caller.bound else PERSON)
    person = caller.ensure_person(named) if named or caller.bound else None
    if person and person.paused:
        raise PausedError
    return person


@transaction.atomic
def _hold(trace: str, person: Person | None, agent: Agent, spans: list[Span]) -> None:
    if person:
        directory.lock(person.pk)
    held = [plain(asdict(span)) for span in spans]
    TracePiece.objects.create(person=person, agent=agent, trace=trace, spans=held)
    store_waiting.enqueue(None, settle=conf.WAIT_SECONDS(), trace=trace)


@transaction.atomic
def _tell(trace: str, named: Person | None, agent: Agent, new: list[Span], teller: Teller) -> bool:
    """Store a trace's new and waiting spans. False if it has yet to show any content."""
    pieces = list(TracePiece.objects.filter(trace=trace).order_by("created_at"))
    spans = [Span(**fields) for piece in pieces for fields in piece.spans] + new
    person = next((piece.person for piece in pieces if piece.person), named)
    person = person or directory.ensure_person(ME)
    finished = _has_root(spans)
    begun = next((piece.conversation for piece in pieces if piece.conversation), "")
    for span in spans if begun else ():
        span.attributes["gen_ai.conversation.id"] = begun
    transcripts = list(teller.tell([spans])) if spans else []
    for transcript in transcripts:
        store(transcript=transcript, person=person, agent=agent)
    TracePiece.objects.filter(pk__in=[piece.pk for piece in pieces]).delete()
    if not finished and transcripts:
        # Later spans are read beside these, to pair their calls and to tell who prompted them.
        TracePiece.objects.create(
            person=person,
            agent=agent,
            trace=trace,
            spans=[plain(asdict(span)) for span in spans[-_KEPT_SPANS:]],
            conversation=transcripts[0].id,
        )
    return bool(transcripts)
