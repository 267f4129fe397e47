"""Embedding conversations in the background, newest first. Their keywords don't wait for it."""

import math
import time
from collections.abc import Callable
from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from features.search import conf
from features.search.models import Segment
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


def waiting() -> QuerySet[Segment]:
    """The segments that lack vectors of the present model."""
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
    mine = waiting().filter(person=person_id)
    for pk in list(mine.order_by("-conversation__last_at").values_list("pk", flat=True)):
        if segment := mine.select_related("conversation").defer("keywords").filter(pk=pk).first():
            _embed_segment(segment, deadline)
        advance()
        if time.monotonic() >= deadline:
            break
    return mine.count()


@job("search.embed", gettext_lazy("Index conversations by meaning"), queue=Queue.EXTRACT)
def _embed(run: Job) -> str | None:
    assert run.person_id
    in_command = run.batch and run.queue not in presence.attended_queues()
    try:
        left = embed_waiting(
            run.person_id, seconds=conf.COMMAND_SECONDS() if in_command else SLICE_SECONDS
        )
    except EmbeddingUnavailableError as error:
        raise NotYetError(str(error), timedelta(seconds=max(RETRY_SECONDS(), 1))) from error
    if left:
        total = Segment.objects.filter(person=run.person_id).count()
        run.progress(total - left, total)
        reason = _("%d conversations to go. Their words can be searched already.") % left
        raise NotYetError(reason, timedelta(0))
    return None


@every(timedelta(minutes=30))
@job("search.catch_up", gettext_lazy("Look for conversations to re-index"))
def catch_up(run: Job) -> None:
    for person_id in waiting().values_list("person_id", flat=True).distinct():
        resume(person_id)


def _embed_segment(segment: Segment, deadline: float) -> None:
    from features.search.segments import Vectors, texts_to_embed

    tag = model_tag()
    texts = texts_to_embed(segment.conversation.read_turns())
    rows = Vectors.read(segment.vectors).by_mark() if segment.model == tag else {}
    missing = [mark for mark in texts if mark not in rows]
    while missing:
        marks, missing = missing[:_TEXTS_AT_ONCE], missing[_TEXTS_AT_ONCE:]
        rows.update(zip(marks, embed([texts[mark] for mark in marks]), strict=True))
        if time.monotonic() >= deadline:
            break
    with transaction.atomic():
        lock(segment.person_id)
        # A conversation that grew meanwhile keeps these. One that was blanked has a new row.
        row = Segment.objects.filter(pk=segment.pk)
        row.filter(version=segment.version).update(lacks_vectors=bool(missing))
        row.update(
            vectors=segment.sealed("vectors", bytes(Vectors.of(rows))),
            model=tag,
            version=next_version(segment.person_id),
        )
