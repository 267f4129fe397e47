"""Keeps the task-opening requests of conversations, with their vectors, ready for the miner."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress

from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext_lazy as _

from conversations.models import Conversation
from conversations.store import in_batches
from foundation.encryption.keys import ErasedError
from foundation.jobs.models import Job
from foundation.text import embeddings
from learning.review.extractors import extractor_of_many
from learning.review.models import Cursor
from learning.review.readings import Reading, Sitting, portions, save_cursors, unchanged
from scenarios import loops, requests
from scenarios.actions import actions
from scenarios.discovery.openings import openings
from scenarios.models import Request

CURSOR = "scenarios.requests"


def collect(run: Job, conversations: QuerySet[Conversation]) -> None:
    """Reads only the conversations that have grown."""
    read = Cursor.objects.filter(
        conversation=OuterRef("pk"), extractor=CURSOR, position=OuterRef("turn_count")
    )
    for portion in portions(conversations.filter(~Exists(read)).select_related("agent")):
        with suppress(ErasedError):
            _collect(Sitting(run, portion, [CURSOR]).readings(CURSOR))


def _collect(readings: Sequence[Reading]) -> None:
    conversations = [one.conversation for one in readings]
    rows = [row for reading in readings for row in _requests(reading)]
    with unchanged(conversations[0].person_id, conversations) as kept:
        rows = [row for row in rows if row.conversation_id in kept]
        Request.objects.bulk_create(rows, ignore_conflicts=True, batch_size=500)
        save_cursors(readings, kept)


# While their turns are open anyway. The miner reads only those that this has not come to.
extractor_of_many(CURSOR, _("Look for recurring requests"), loops.SCENARIOS)(_collect)


def _requests(reading: Reading) -> list[Request]:
    conversation, window = reading.conversation, reading.window()
    after_others, (lead, start) = reading.bookmark.get("after_others", False), window.next()
    found = [opening.turn for opening in openings(window.own_turns, after_others=after_others)]
    unread, last_task = (
        {turn.id for turn in reading.since(at)} for at in (reading.position, start)
    )
    after_others |= any(turn.id not in last_task for turn in found)
    reading.advance(window=(lead, start), after_others=after_others)
    return [
        Request(
            person_id=conversation.person_id,
            conversation=conversation,
            turn_id=turn.id,
            at=turn.at,
            gist=requests.gist(turn.text),
            actions=sorted(actions(turn.text)),
        )
        for turn in found
        if turn.id in unread
    ]


def embed_missing(rows: Sequence[Request]) -> None:
    """Each batch is saved as it is done, so an interrupted run loses little."""
    from scenarios import similarity

    model = hashlib.sha256(embeddings.MODEL().encode()).hexdigest()[:32]
    for batch in in_batches([row for row in rows if row.model != model]):
        vectors = similarity.vectors_of([row.gist for row in batch])
        for row, vector in zip(batch, vectors, strict=True):
            row.vector, row.model = similarity.pack(vector), model
        if vectors.size:
            _save_vectors(batch)


def _save_vectors(rows: Sequence[Request]) -> None:
    sealed = [
        Request(
            pk=row.pk,
            model=row.model,
            vector=row.sealed_for_bulk_update("vector"),
        )
        for row in rows
    ]
    Request.objects.bulk_update(sealed, ["vector", "model"])
