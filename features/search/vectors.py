"""Embedding conversations in the background, newest first. Their keywords don't wait for it."""

import math
import time
from collections.abc import Callable, Iterator
from datetime import timedelta

from django.db import transaction
from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, Sum, When
from django.db.models.functions import Coalesce, Least, Length
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from conversations.models import StoredTurn, read_stretches
from conversations.transcript import Turn
from features.search import conf
from features.search.models import Segment
from features.search.passages import EMBEDDED_PASSAGES, PASSAGE_CHARACTERS
from features.search.versions import model_tag, next_version
from foundation.jobs import presence
from foundation.jobs.models import Job, JobState, Queue
from foundation.jobs.queue import NotYetError, job
from foundation.jobs.schedules import every
from foundation.people.directory import lock
from foundation.text.embeddings import RETRY_SECONDS, EmbeddingUnavailableError, embed

# A run hands its queue back this often, so that a big history holds up no other work.
SLICE_SECONDS = 3
_TEXTS_AT_ONCE = 64
# What two cores embed.
_BYTES_A_SECOND = 50_000
_SEGMENTS_AT_ONCE, _TURNS_AT_ONCE = 50, 500


def waiting() -> QuerySet[Segment]:
    """For each conversation that lacks vectors of the present model, its first such segment."""
    earlier = _lacking().filter(conversation=OuterRef("conversation"), start__lt=OuterRef("start"))
    return _lacking().filter(~Exists(earlier))


def _lacking() -> QuerySet[Segment]:
    if not (tag := model_tag()):
        return Segment.objects.none()
    return Segment.objects.filter(Q(lacks_vectors=True) | ~Q(model=tag))


def request(person_id: str) -> None:
    if conf.BY_MEANING():
        _embed.enqueue(person_id)


def resume(person_id: str) -> None:
    """Like ``request``, but no command waits for it, and a postponed run stays postponed."""
    live = (JobState.QUEUED, JobState.RUNNING)
    if not Job.objects.filter(person=person_id, name=_embed.name, state__in=live).exists():
        _embed.enqueue(person_id, at=timezone.now())


def embed_waiting(
    person_id: str, *, seconds: float = math.inf, advance: Callable[[], None] = lambda: None
) -> int:
    """Returns how many conversations still wait. Raises ``EmbeddingUnavailableError``."""
    deadline = time.monotonic() + seconds
    mine = _lacking().filter(person=person_id).order_by("-conversation__last_at", "-start")
    sizes = mine.values_list("pk", Coalesce("end", "conversation__turn_count") - F("start"))
    for ids in _portions(list(sizes)):
        for segment in _embed_segments(list(mine.filter(pk__in=ids).defer("keywords")), deadline):
            if segment.start == 0:
                advance()
        if time.monotonic() >= deadline:
            break
    return waiting().filter(person=person_id).count()


@job("search.embed", gettext_lazy("Index conversations by meaning"), queue=Queue.EXTRACT)
def _embed(run: Job) -> str | None:
    assert run.person_id
    in_command = run.batch and run.queue not in presence.attended_queues()
    seconds = conf.COMMAND_SECONDS() if in_command else SLICE_SECONDS
    try:
        # Once a backlog has been left, a command embeds the newest, which it may have just added.
        if (
            in_command
            and not run.total
            and _bytes_waiting(run.person_id) > seconds * _BYTES_A_SECOND
        ):
            left = waiting().filter(person=run.person_id).count()
        else:
            left = embed_waiting(run.person_id, seconds=seconds)
    except EmbeddingUnavailableError as error:
        raise NotYetError(str(error), timedelta(seconds=max(RETRY_SECONDS(), 1))) from error
    if left:
        total = Segment.objects.filter(person=run.person_id, start=0).count()
        run.progress(total - left, total)
        reason = _("%d conversations to go. Their words can be searched already.") % left
        raise NotYetError(reason, timedelta(0))
    return None


@every(timedelta(minutes=30))
@job("search.catch_up", gettext_lazy("Look for conversations to re-index"))
def catch_up(run: Job) -> None:
    for person_id in _lacking().values_list("person_id", flat=True).distinct():
        resume(person_id)


def _bytes_waiting(person_id: str) -> int:
    """Of the text that gets vectors, going by the sizes of the sealed turns."""
    segments = _lacking().filter(
        conversation=OuterRef("conversation"), start__lte=OuterRef("position")
    )
    turns = StoredTurn.objects.filter(
        Exists(segments.filter(Q(end=None) | Q(end__gt=OuterRef("position")))),
        conversation__in=_lacking().filter(person=person_id).values("conversation"),
        origin__in=EMBEDDED_PASSAGES,
    )
    most = Case(
        *(When(origin=o, then=n * PASSAGE_CHARACTERS) for o, n in EMBEDDED_PASSAGES.items())
    )
    return int(turns.aggregate(size=Sum(Least(Length("body"), most), default=0))["size"])


def _portions(sizes: list[tuple[str, int]]) -> Iterator[list[str]]:
    """The ids of segments that are short enough to share their queries."""
    portion, turns = [], 0
    for pk, size in sizes:
        portion.append(pk)
        if (turns := turns + size) >= _TURNS_AT_ONCE or len(portion) == _SEGMENTS_AT_ONCE:
            yield portion
            portion, turns = [], 0
    if portion:
        yield portion


def _embed_segments(segments: list[Segment], deadline: float) -> list[Segment]:
    """Those that it came to in time."""
    done = []
    stretches = read_stretches([(one.conversation_id, one.start, one.end) for one in segments])
    for segment, turns in zip(segments, stretches, strict=True):
        _fill_in(segment, turns, deadline)
        done.append(segment)
        if time.monotonic() >= deadline:
            break
    if done:
        _save(done)
    return done


def _fill_in(segment: Segment, turns: list[Turn], deadline: float) -> None:
    from features.search.segments import Vectors, texts_to_embed

    texts = texts_to_embed(turns)
    rows = Vectors.read(segment.vectors).by_mark() if segment.model == model_tag() else {}
    missing = [mark for mark in texts if mark not in rows]
    while missing:
        marks, missing = missing[:_TEXTS_AT_ONCE], missing[_TEXTS_AT_ONCE:]
        rows.update(zip(marks, embed([texts[mark] for mark in marks]), strict=True))
        if time.monotonic() >= deadline:
            break
    segment.vectors, segment.model = bytes(Vectors.of(rows)), model_tag()
    segment.lacks_vectors = bool(missing)


@transaction.atomic
def _save(segments: list[Segment]) -> None:
    lock(segments[0].person_id)
    version = next_version(segments[0].person_id)
    # A conversation that grew meanwhile keeps these. One that was blanked has a new row.
    changes = [
        Segment(
            pk=one.pk,
            lacks_vectors=one.lacks_vectors
            or Case(When(version=one.version, then=False), default=True),
            vectors=one.sealed_for_bulk_update("vectors"),
            model=one.model,
            version=version,
        )
        for one in segments
    ]
    Segment.objects.bulk_update(changes, ["lacks_vectors", "vectors", "model", "version"])
