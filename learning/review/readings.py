"""Reading a person's conversations, several at once, each from where its reader left off."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from django.db import transaction

from conversations.models import Conversation, read_stretches
from conversations.transcript import Turn
from conversations.windows import Window
from foundation.jobs.models import Job
from foundation.people.directory import lock
from foundation.people.models import Person
from learning.review.models import Cursor

CONVERSATIONS_AT_ONCE = 50
_TURNS_AT_ONCE = 2000


@dataclass(eq=False)
class Reading:
    """``position`` counts the turns that this extractor has read before.

    ``bookmark`` is what it gave to ``advance`` then. It is empty if the conversation has since
    changed in any other way than by growing, so that all of it is read again.
    """

    job: Job
    conversation: Conversation
    extractor: str
    position: int
    bookmark: dict[str, Any] = field(default_factory=dict)
    # The conversation's last turns, as far back as any of its readers has asked.
    opened: list[Turn] = field(default_factory=list)
    has_advanced: bool = False

    @property
    def person(self) -> Person:
        return self.conversation.person

    @property
    def is_spoken(self) -> bool:
        return _is_spoken(self.conversation)

    @property
    def turns(self) -> list[Turn]:
        return self.since(0)

    @property
    def unread(self) -> list[Turn]:
        return self.since(self.position)

    def since(self, start: int) -> list[Turn]:
        if start < (first := self.conversation.turn_count - len(self.opened)):
            self.opened[:0] = self.conversation.read_turns(start, first)
        return self.opened[max(start - first, 0) :]

    def window(self) -> Window:
        """From the bookmark's ``window``, which came from ``Window.next``."""
        lead, start = self.bookmark.get("window", (0, 0))
        return Window(self.since(lead), lead, start)

    def advance(self, position: int | None = None, **bookmark: Any) -> None:
        """Record that the turns before ``position``, by default all of them, are dealt with."""
        self.position = self.conversation.turn_count if position is None else position
        self.bookmark, self.has_advanced = bookmark, True


class Sitting:
    """Conversations of one person that share their queries, and whose turns are opened once."""

    def __init__(self, job: Job, conversations: Sequence[Conversation], names: Iterable[str]):
        self.job, self.conversations = job, conversations
        cursors = Cursor.objects.filter(conversation__in=conversations, extractor__in=names)
        self._cursors = {(one.conversation_id, one.extractor): one for one in cursors}
        begun = {pk for pk, _name in self._cursors}
        new = [(one.pk, 0, one.turn_count) for one in conversations if one.pk not in begun]
        self._opened = dict(zip((pk for pk, *_ends in new), read_stretches(new), strict=True))

    def reading(self, conversation: Conversation, extractor: str) -> Reading:
        cursor = self._cursors.get((conversation.pk, extractor)) or Cursor()
        holds = cursor.bookmark.get("of") == _circumstances(conversation)
        opened = self._opened.setdefault(conversation.pk, [])
        bookmark = cursor.bookmark["notes"] if holds else {}
        return Reading(self.job, conversation, extractor, cursor.position, bookmark, opened)

    def readings(self, extractor: str) -> list[Reading]:
        return [self.reading(conversation, extractor) for conversation in self.conversations]


def portions(conversations: Iterable[Conversation]) -> Iterator[list[Conversation]]:
    """As many as one sitting takes."""
    by_person = sorted(conversations, key=lambda one: one.person_id)
    for _person, own in groupby(by_person, lambda one: one.person_id):
        portion: list[Conversation] = []
        for conversation in own:
            turns = sum(one.turn_count for one in (*portion, conversation))
            if portion and (len(portion) == CONVERSATIONS_AT_ONCE or turns > _TURNS_AT_ONCE):
                yield portion
                portion = []
            portion.append(conversation)
        yield portion


@contextmanager
def unchanged(person_id: str, conversations: Sequence[Conversation]) -> Iterator[set[str]]:
    """A transaction under the person's lock, with the ids of those that are still as they were.

    Store nothing from the others: they are gone, or have lost words, or are about to be read again.
    """
    with transaction.atomic():
        lock(person_id)
        rows = Conversation.objects.filter(pk__in={one.pk for one in conversations})
        now = set(rows.values_list("pk", "edition", "updated_at"))
        yield {one.pk for one in conversations if (one.pk, one.edition, one.updated_at) in now}


def save_cursors(readings: Sequence[Reading], kept: set[str]) -> None:
    """Call this inside ``unchanged``, with the ids that it gives."""
    advanced = [one for one in readings if one.has_advanced and one.conversation.pk in kept]
    for name, own in groupby(advanced, lambda one: one.extractor):
        Cursor.objects.filter(
            extractor=name, conversation__in=[one.conversation for one in own]
        ).delete()
    Cursor.objects.bulk_create(
        Cursor(
            person_id=one.conversation.person_id,
            conversation=one.conversation,
            extractor=one.extractor,
            position=one.position,
            bookmark={"of": _circumstances(one.conversation), "notes": one.bookmark},
        )
        for one in advanced
    )


def drop_bookmarks(conversation: Conversation) -> None:
    """They may hold words that have been blanked."""
    Cursor.objects.filter(conversation=conversation).update(bookmark=b"")


def _is_spoken(conversation: Conversation) -> bool:
    return not conversation.headless or conversation.agent.learns_from_headless


def _circumstances(one: Conversation) -> list[object]:
    return [one.edition, one.project_id, one.cwd, one.succeeded, _is_spoken(one)]
