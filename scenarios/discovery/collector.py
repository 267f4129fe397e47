"""Keeps the task-opening requests of conversations, with their vectors, ready for the miner."""

import hashlib
from collections.abc import Iterable, Sequence

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from conversations.models import Conversation
from conversations.store import in_batches
from foundation.encryption.keys import ErasedError
from foundation.people.directory import lock
from foundation.text import embeddings
from learning.review.models import Cursor
from scenarios import requests
from scenarios.actions import actions
from scenarios.discovery.openings import openings
from scenarios.models import Request

CURSOR = "scenarios.requests"


def collect(conversations: QuerySet[Conversation]) -> None:
    """Reads only the conversations that have grown."""
    read = Cursor.objects.filter(
        conversation=OuterRef("pk"), extractor=CURSOR, position=OuterRef("turn_count")
    )
    for conversation in list(conversations.filter(~Exists(read))):
        try:
            _collect(conversation)
        except ErasedError:
            continue


def _collect(conversation: Conversation) -> None:
    turns = conversation.read_turns() if conversation.typed_turns else []
    found = [opening.turn for opening in openings(turns)]
    with transaction.atomic():
        lock(conversation.person_id)
        if not Conversation.objects.filter(pk=conversation.pk).exists():
            return
        rows = [
            Request(
                person_id=conversation.person_id,
                conversation=conversation,
                turn_id=turn.id,
                at=turn.at,
                gist=requests.gist(turn.text),
                actions=sorted(actions(turn.text)),
            )
            for turn in found
        ]
        Request.objects.bulk_create(rows, ignore_conflicts=True, batch_size=500)
        Cursor.objects.update_or_create(
            conversation=conversation,
            extractor=CURSOR,
            defaults={"position": conversation.turn_count, "person_id": conversation.person_id},
        )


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


@transaction.atomic
def _save_vectors(rows: Iterable[Request]) -> None:
    for row in rows:
        sealed = row.sealed("vector", row.vector)
        Request.objects.filter(pk=row.pk).update(vector=sealed, model=row.model)
