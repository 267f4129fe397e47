"""The requests that a person has typed, a sentence each, with their vectors."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils.translation import gettext as _

from conversations.models import Conversation
from conversations.transcript import Origin
from foundation.ids import new_id
from foundation.jobs.models import Job
from foundation.people.directory import lock
from foundation.people.models import Person
from foundation.text import embeddings
from foundation.text.prose import Prose
from foundation.text.served import without_served
from learning.study import clusters, conf, unread
from learning.study.likeness import spelled_out
from learning.study.models import Sentences

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_SHOWN_EVERY = 10


class Sentence(NamedTuple):
    conversation: str
    turn: str
    start: int
    end: int
    text: str
    terms: Sequence[str]


def unsplit(person: Person) -> QuerySet[Conversation]:
    spoken = unread.readable().filter(person=person, typed_turns__gt=0)
    return spoken.exclude(sentences__typed_turns=F("typed_turns"))


def bring_up_to_date(person: Person, run: Job) -> str:
    """Says why there are no vectors, if there are none."""
    trouble = ""
    try:
        embeddings.embed([])
    except embeddings.EmbeddingUnavailableError as error:
        trouble = _("%s Meanwhile requests are compared by their words alone.") % error
    model = "" if trouble else embeddings.MODEL()
    if model:
        Sentences.objects.filter(person=person).exclude(model=model).delete()
    waiting = list(unsplit(person))
    for done, conversation in enumerate(waiting):
        if done % _SHOWN_EVERY == 1:
            run.progress(done, len(waiting))
        _split(conversation, model)
    return trouble


def latest(rows: QuerySet[Sentences]) -> tuple[list[Sentence], "NDArray[np.float32]"]:
    """The latest conversation's come first."""
    found: list[Sentence] = []
    blocks = []
    for row in rows.order_by("-conversation__started_at", "conversation").iterator():
        if (room := conf.REPEAT_SENTENCES() - len(found)) <= 0:
            break
        if row.spans:
            found += [Sentence(row.conversation_id, *span) for span in row.spans[-room:]]
            blocks.append(unpacked(row.vectors, len(row.spans))[-room:])
    return found, stacked(blocks)


def vectors_of(texts: Sequence[str], model: str) -> bytes:
    """A text that the model can't read has zeros. With no model there is nothing."""
    if not model:
        return b""
    vectors = embeddings.embed([spelled_out(text) for text in texts])
    vectors[[not embeddings.can_read(text) for text in texts]] = 0
    return vectors.astype("float16").tobytes()


def unpacked(vectors: bytes, count: int) -> "NDArray[np.float32]":
    import numpy as np

    return np.frombuffer(vectors, np.float16).reshape(count, -1).astype(np.float32)


def stacked(blocks: Sequence["NDArray[np.float32]"]) -> "NDArray[np.float32]":
    import numpy as np

    width = max((block.shape[1] for block in blocks), default=0)
    padded = [np.pad(block, ((0, 0), (0, width - block.shape[1]))) for block in blocks]
    return np.concatenate([np.zeros((0, width)), *padded], dtype=np.float32)


def _split(conversation: Conversation, model: str) -> None:
    """A conversation that has only grown keeps the sentences that it had."""
    row = Sentences.objects.filter(conversation=conversation, model=model).first() or Sentences(
        person_id=conversation.person_id,
        conversation=conversation,
        typed_turns=0,
        model=model,
        spans=[],
        vectors=b"",
    )
    typed = conversation.turns.filter(origin=Origin.TYPED).order_by("position")
    prose, new = Prose(playing=row.playing), []
    for turn in typed[row.typed_turns : conversation.typed_turns]:
        for span in clusters.requests_in(without_served(turn.body["text"]), prose):
            text = span.of(turn.body["text"])
            new.append(Sentence("", turn.pk, *span, text, sorted(clusters.telling(text))))
    row.spans += [sentence[1:] for sentence in new]
    row.vectors += vectors_of([sentence.text for sentence in new], model)
    row.typed_turns, row.playing, row.grouped = conversation.typed_turns, prose.playing, False
    with transaction.atomic():
        lock(conversation.person_id)
        # Words that were erased meanwhile must not be stored again.
        if Conversation.objects.filter(pk=conversation.pk, edition=conversation.edition).exists():
            Sentences.objects.filter(conversation=conversation).delete()
            row.pk = new_id()
            row.save(force_insert=True)
