"""Approved items that are found beside conversations, such as a person's style memories."""

from dataclasses import dataclass
from datetime import datetime

from foundation.hooks import Hook
from foundation.people.models import Person
from learning.review.models import Item, Scope


@Hook
def searchable(person: Person, item_ids: list[str]) -> None:
    """Add the ids of this person's items that search should find. Only served ones are used.

    It is asked again whenever one of the person's items changes.
    """


@dataclass(frozen=True, slots=True)
class Note:
    item_id: str
    text: str
    scope: Scope
    at: datetime | None
    # The source's id for the first conversation that it rests on.
    conversation: str | None


def notes_of(person: Person) -> dict[str, Note]:
    """By the id of the approved revision, whose text never changes."""
    ids: list[str] = []
    searchable(person, ids)
    items = Item.objects.served().filter(person=person, pk__in=ids)
    return {
        item.approved.pk: Note(
            item.pk,
            item.approved.text,
            item.scope,
            item.approved.approved_at,
            next((piece.conversation.source_id for piece in item.evidence.all()), None),
        )
        for item in items.prefetch_related("evidence__conversation")
        if item.approved
    }
