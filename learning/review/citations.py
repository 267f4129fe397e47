"""Tying items to the turns that they came from. Code finds every quote; nobody's word is taken."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from conversations.models import StoredTurn
from conversations.store import in_batches
from conversations.transcript import Origin
from conversations.turn_text import text_of
from foundation.people.models import Person
from foundation.text.served import without_served
from learning.review.models import Evidence, Item
from learning.review.specs import Spec

WHOLE_TURN_CHARS = 600


@dataclass(frozen=True)
class Citation:
    """A stored turn's ``id``, and the exact words in it. With no quote, the turn's opening."""

    turn_id: str
    quote: str = ""


def locate(person: Person, kind: Spec[Any], citations: Sequence[Citation]) -> list[Evidence]:
    """Unsaved evidence for the citations that hold. Only a pool may cite other people."""
    turns = StoredTurn.objects.all()
    if person.pool_of_id:
        turns = turns.filter(conversation__agent=person.pool_of_id)
    else:
        turns = turns.filter(person=person)
    found: dict[str, Evidence] = {}
    for batch in in_batches(citations):
        rows = turns.in_bulk([citation.turn_id for citation in batch])
        for citation in batch:
            row = rows.get(citation.turn_id)
            if row is None or (kind.quotes_person and row.origin != Origin.TYPED):
                continue
            text = without_served(text_of(row.value()))
            quote = citation.quote or text[:WHOLE_TURN_CHARS]
            if quote.strip() and (start := text.find(quote)) >= 0:
                found.setdefault(
                    row.pk,
                    Evidence(
                        person_id=row.person_id,
                        conversation_id=row.conversation_id,
                        turn=row,
                        start=start,
                        end=start + len(quote),
                    ),
                )
    return list(found.values())


def cite(item: Item, citations: Sequence[Citation]) -> list[Evidence]:
    """Call this inside a transaction that holds the owner's lock."""
    return attach(item, locate(item.person, item.spec, citations)) if citations else []


def attach(item: Item, evidence: Iterable[Evidence]) -> list[Evidence]:
    """Save those pieces that the item does not have yet, and return them."""
    known = set(item.evidence.values_list("turn_id", flat=True))
    fresh = [piece for piece in evidence if piece.turn_id not in known]
    for piece in fresh:
        piece.item = item
    if fresh:
        Evidence.objects.bulk_create(fresh, batch_size=500)
        recount(item)
    return fresh


def recount(item: Item) -> None:
    item.conversation_count = item.evidence.values("conversation").distinct().count()
    item.support = support_of(item)
    item.save(update_fields=["conversation_count", "support"])


def support_of(item: Item) -> float:
    """The inbox's order: independent conversations count most, and confidence weighs them."""
    return item.confidence * float(max(item.conversation_count, 1) ** 0.5)
