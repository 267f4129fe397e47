"""What a target is told, and what it answers: plain values between the database and the outside.

A target plans before it writes. The same plan is the preview on a card, and lets a person's
edit be stored before the write that takes it out of a file.
"""

import hashlib
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from foundation.errors import SignoffError


class DeliveryError(SignoffError):
    """A place could not be read or written. It is tried again."""


class ChangedMeanwhileError(DeliveryError):
    """Another program wrote between Signoff's read and its write, so the plan is void."""


class Topic(StrEnum):
    """What an item is about. Files list topics in this order, and run out of room in it."""

    RULES = "rules"
    FACTS = "facts"
    STYLE = "style"
    STARTUP = "startup"
    WORKFLOW = "workflow"
    TOOLS = "tools"
    LESSONS = "lessons"
    METHODS = "methods"
    PLAYBOOKS = "playbooks"
    SKILLS = "skills"
    DIGESTS = "digests"
    WISHES = "wishes"


#: What an instruction file takes.
PROSE = frozenset(Topic) - {Topic.SKILLS, Topic.DIGESTS, Topic.WISHES}


class State(StrEnum):
    WAITING = "waiting"
    DELIVERED = "delivered"
    EDITED = "edited"
    DELETED = "deleted"
    NO_ROOM = "no_room"
    BLOCKED = "blocked"
    AT_SOURCE = "at_source"
    WITHDRAWING = "withdrawing"
    WITHDRAWN = "withdrawn"


#: The item is known to be there, as approved or as a person changed it.
PRESENT = frozenset({State.DELIVERED, State.EDITED})


@dataclass(frozen=True, slots=True)
class Entry:
    """An approved item. ``sources`` are the memory files that hold it already."""

    item: str
    text: str
    topic: Topic
    kind: str = ""
    revision: int = 1
    payload: Mapping[str, object] = field(default_factory=dict)
    sources: frozenset[Path] = frozenset()
    for_one_agent: bool = False
    # The target's host has it in its own memory.
    known: bool = False

    def came_from(self, path: Path) -> bool:
        """A file that was uploaded is known only by the end of its path."""
        return self.known or any(
            os.path.realpath(source) == os.path.realpath(path)
            if source.is_absolute()
            else path.parts[-len(source.parts) :] == source.parts
            for source in self.sources
        )


@dataclass(frozen=True, slots=True)
class Earlier:
    """What the last run left. ``serial`` counts its changes, and tells a retry from a repeat.

    ``released`` is the fingerprint of an edit that has been decided, and so may be replaced.
    """

    state: State
    place: str
    text: str = ""
    released: str = ""
    serial: int = 0
    erased: bool = False
    order: str = ""

    def gives_way(self, edit: str) -> bool:
        return self.released == fingerprint(edit)


def fingerprint(edit: str) -> str:
    return hashlib.sha256(edit.encode(errors="replace")).hexdigest()


@dataclass(frozen=True, slots=True)
class Outcome:
    """``order`` is that of a file's entries, by which one that is replaced is found again."""

    state: State
    note: str = ""
    order: str = ""


@dataclass(slots=True, eq=False)
class Step:
    """The work at one place. One that fails does not hold up the others.

    ``outcomes`` holds once ``write`` has returned; ``write`` is None if there is nothing to do.
    ``edits`` gives the text of each item that a person changed there, wanted or not.
    ``before`` and ``after`` are Signoff's part of the place, for a preview.
    ``error`` is why the place could not even be read.
    """

    place: str
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    edits: dict[str, str] = field(default_factory=dict)
    before: str = ""
    after: str = ""
    write: Callable[[], None] | None = None
    error: DeliveryError | None = None

    @classmethod
    def failing(cls, place: str, error: DeliveryError, entries: list[Entry]) -> "Step":
        return cls(place, {entry.item: Outcome(State.WAITING) for entry in entries}, error=error)
