"""What Signoff should hold, worked out from the steps alone. Every text has a made-up mark."""

from copy import deepcopy
from dataclasses import dataclass, field

PENDING, SERVED, ENDED = "pending", "served", "ended"


@dataclass(frozen=True)
class Version:
    number: int
    mark: str
    project: str


@dataclass
class Known:
    """An item. ``lines`` are its evidence, and ``learned`` says that it can't stand without any."""

    person: str
    kind: str
    head: Version
    learned: bool
    lines: set[str]
    state: str = PENDING
    approved: Version | None = None
    merged_into: str = ""

    @property
    def waits(self):
        return self.state == PENDING or (self.state == SERVED and self.head != self.approved)


@dataclass
class Expectation:
    items: dict[str, Known] = field(default_factory=dict)
    # By item: the mark of each revision, in order.
    marks: dict[str, list[str]] = field(default_factory=dict)
    # By mark: whose line it is. Each line of the team's file is one conversation.
    lines: dict[str, str] = field(default_factory=dict)
    stored: set[str] = field(default_factory=set)
    blanked: set[str] = field(default_factory=set)
    erased: set[str] = field(default_factory=set)
    forgotten: set[str] = field(default_factory=set)
    # For each decision: the items that it changed, as they were before.
    decisions: list[dict[str, Known]] = field(default_factory=list)

    def served(self, person, *projects):
        mine = (item for item in self.items.values() if item.person == person)
        return [item for item in mine if item.state == SERVED and item.approved.project in projects]

    def read(self, marks):
        self.stored |= {m for m in marks if self.lines[m] not in self.forgotten} - self.erased

    def decide(self, *ids):
        self.decisions.append({pk: deepcopy(self.items[pk]) for pk in ids})
        return self.items[ids[0]]

    def undoable(self):
        return [decision for decision in self.decisions if decision.keys() & self.items.keys()]

    def undo(self):
        *self.decisions, last = self.undoable()
        for pk in last.keys() & self.items.keys():
            self.items[pk] = last[pk]
            last[pk].lines &= self.stored

    def erase(self, pk, *, blank):
        if (item := self.items.pop(pk, None)) is None:
            return
        self.erased.update(self.marks[pk])
        if blank:
            self.blanked |= item.lines
        for other in [other for other, known in self.items.items() if known.merged_into == pk]:
            self.erase(other, blank=blank)

    def erase_line(self, mark):
        self.stored.remove(mark)
        self.erased.add(mark)
        for pk, item in list(self.items.items()):
            if mark in item.lines:
                item.lines.remove(mark)
                if item.learned and not item.lines:
                    self.erase(pk, blank=False)

    def forget(self, person):
        self.forgotten.add(person)
        theirs = {mark for mark, whose in self.lines.items() if whose == person}
        self.stored -= theirs
        self.erased |= theirs
        for pk in [pk for pk, item in self.items.items() if item.person == person]:
            self.erase(pk, blank=False)
