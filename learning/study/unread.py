"""Which turns no model has read, and what reading them would cost."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery, Sum, Value
from django.db.models.functions import Coalesce, Least, Length

from conversations.models import Conversation, StoredTurn
from conversations.transcript import CallStatus, Origin
from foundation.people.models import Person, all_loops, learns_any
from learning.review.extractors import SPOKEN
from learning.review.models import Cursor
from learning.study import instructions
from learning.study.excerpts import LONGEST_TYPED
from learning.study.sizes import Size

CURSOR = "study"
# Marks a conversation of which some turns are never to be sent.
SKIPPED = "study.skipped"

# What a typed turn, a failed call and a conversation add to a packet, beside the typed words.
_AROUND_TYPED, _PER_FAILURE, _PER_CONVERSATION = 30, 30, 15
_BYTES_PER_TOKEN = 4
_TYPICAL_REPLY = 0.1


class Stretch(NamedTuple):
    """A conversation's turns from ``start`` up to ``end``."""

    conversation: str
    start: int
    end: int


@dataclass(frozen=True)
class Estimate:
    conversations: int = 0
    packets: int = 0
    tokens: int = 0


def readable() -> QuerySet[Conversation]:
    return Conversation.objects.filter(learns_any(*all_loops()), SPOKEN, person__paused=False)


def read_before() -> QuerySet[Conversation]:
    """Those that a reader has been given, and so may be shown again."""
    cursors = Cursor.objects.filter(conversation=OuterRef("pk"))
    return readable().filter(
        Exists(cursors.filter(extractor=CURSOR, position__gte=OuterRef("turn_count"))),
        ~Exists(cursors.filter(extractor=SKIPPED)),
    )


def of(person: Person, project_id: str | None = None) -> QuerySet[Conversation]:
    """With no project, in all of them."""
    rows = readable().filter(person=person)
    return among(rows.filter(project=project_id) if project_id else rows)


def among(conversations: QuerySet[Conversation], again: bool = False) -> QuerySet[Conversation]:
    """Oldest first, each with ``read_to``, the number of its turns that have been read."""
    return (
        conversations.annotate(read_to=_read_to("pk", again))
        .filter(turn_count__gt=F("read_to"))
        .order_by("started_at", "pk")
    )


def start_of(conversation: Conversation) -> int:
    """The first unread turn of a conversation that came from ``among``."""
    return int(vars(conversation)["read_to"])


def advance(person_id: str, stretches: Iterable[Stretch], name: str = CURSOR) -> None:
    """Call this under the person's lock."""
    ends = {stretch.conversation: stretch.end for stretch in stretches}
    for pk in Conversation.objects.filter(pk__in=ends).values_list("pk", flat=True):
        cursor, _created = Cursor.objects.get_or_create(
            conversation_id=pk, extractor=name, defaults={"person_id": person_id}
        )
        Cursor.objects.filter(pk=cursor.pk, position__lt=ends[pk]).update(position=ends[pk])


def estimate(conversations: QuerySet[Conversation], size: Size, again: bool = False) -> Estimate:
    """From the sizes of the sealed rows, so that none has to be opened. ``again``: as if unread."""
    waiting = among(conversations, again).order_by()
    place = ("conversation__person", "conversation__project")
    typed = Q(origin=Origin.TYPED)
    turns = StoredTurn.objects.filter(
        typed | Q(status=CallStatus.FAILED),
        conversation__in=waiting.values("pk"),
        position__gte=_read_to("conversation", again),
    )
    counts = Counter(waiting.values_list("person", "project"))
    tokens = packets = 0
    for row in turns.values(*place).annotate(
        said=Count("pk", filter=typed),
        failed=Count("pk", filter=~typed),
        size=Sum(Least(Length("body"), LONGEST_TYPED), filter=typed, default=0),
    ):
        person_id, project_id = (row[name] for name in place)
        own = row["size"] // _BYTES_PER_TOKEN + row["said"] * _AROUND_TYPED
        own += row["failed"] * _PER_FAILURE + counts[person_id, project_id] * _PER_CONVERSATION
        told = min(instructions.likely_size(person_id, project_id), size.instructions)
        count = math.ceil(own / (size.data - told))
        packets += count
        tokens += own + count * (size.prompt + told)
    return Estimate(counts.total(), packets, round(tokens * (1 + _TYPICAL_REPLY)))


def _read_to(column: str, again: bool) -> Coalesce | Value:
    if again:
        return Value(0)
    cursors = Cursor.objects.filter(conversation=OuterRef(column), extractor=CURSOR)
    return Coalesce(Subquery(cursors.values("position")), 0)
