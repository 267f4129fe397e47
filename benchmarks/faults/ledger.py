"""What the clients sent and were told, kept outside Signoff, and what Signoff holds in the end."""

import re
from dataclasses import dataclass, field

# Every statement carries a made-up name, by which its words are followed wherever they go.
MARK = re.compile(r"zq[a-z]{8}", re.IGNORECASE)
OWN_TEXT = "# My notes\n\nThese lines are the person's own.\n"
LAST_LINE = "That is the last step."


def marks_in(text: str) -> set[str]:
    return {mark.lower() for mark in MARK.findall(text)}


@dataclass(frozen=True)
class Decision:
    """``answered`` stays None for one that was refused or never answered, which may have held."""

    person: str
    item: str
    text: str
    verb: str
    sent: float
    answered: float | None = None


@dataclass(frozen=True)
class Sighting:
    """What an agent could read, in a context or a file, at some moment between the two times."""

    person: str
    place: str
    text: str
    began: float
    ended: float
    items: tuple[str, ...] = ()


@dataclass
class Ledger:
    # By person and id: the messages that were acknowledged.
    conversations: dict[tuple[str, str], list[str]] = field(default_factory=dict)
    proposals: dict[str, str] = field(default_factory=dict)
    decisions: list[Decision] = field(default_factory=list)
    sightings: list[Sighting] = field(default_factory=list)
    # Whose erasure was asked for, and when it was known to be done.
    erasing: set[str] = field(default_factory=set)
    erased: dict[str, float] = field(default_factory=dict)
    # When a write was sent that was then accepted.
    accepted: list[tuple[str, float]] = field(default_factory=list)


@dataclass(frozen=True)
class StoredItem:
    id: str
    person: str
    kind: str
    state: str
    text: str
    replaces: tuple[str, ...] = ()
    approvals: int = 0


@dataclass
class Holdings:
    """``rows`` counts each person's rows in every table; ``files`` is by person and place."""

    people: set[str] = field(default_factory=set)
    rows: dict[str, int] = field(default_factory=dict)
    conversations: list[tuple[str, str, list[str]]] = field(default_factory=list)
    # What receipts still list as outstanding, and uploads whose raw file is still there.
    leftovers: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    items: list[StoredItem] = field(default_factory=list)
    files: dict[tuple[str, str], str] = field(default_factory=dict)
