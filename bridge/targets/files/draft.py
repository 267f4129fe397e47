"""What the layouts of a document share: its file, its room, and what becomes of each item."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bridge.targets.files import block, bullets
from bridge.targets.files.block import Layout
from bridge.targets.files.bullets import tag_of
from bridge.targets.files.size_limit import Room
from bridge.targets.files.textfile import Made, TextFile, text_at
from bridge.targets.plan import Earlier, Entry, Outcome, State, Step
from foundation.text.limits import Limit
from foundation.text.normalize import is_invisible


@dataclass(frozen=True, slots=True)
class Document:
    """``preamble`` starts the file if Signoff creates it. ``objection`` says why a text must stay
    out of it. ``beside`` are files that the host loads too, so that what they hold is left out."""

    path: Path
    limit: Limit | None = None
    layout: Layout = Layout.MARKDOWN
    preamble: str = ""
    visible_only: bool = False
    objection: Callable[[str], str] | None = None
    beside: tuple[Path, ...] = ()
    #: Another host's own file, which is no place for what is approved for one agent.
    borrowed: bool = False

    def save(self, file: TextFile, text: str, made: Made) -> None:
        if text == file.text:
            file.tidy(made)
        elif text in ("", self.preamble) and (file.path in made or file.path.stem == "signoff"):
            file.delete(made)
        else:
            if file.exists and not block.has_any(file.text):
                made.discard(file.path)
            file.replace(text, made)
            file.tidy(made)


class Draft(ABC):
    """One file as it was found, and what is being put together for it.

    ``rest`` is its text without this target's items, and ``edits`` what a person made of them.
    """

    rest: str

    def __init__(self, document: Document, tag: str, earlier: Mapping[str, Earlier]) -> None:
        self.document, self.tag, self.earlier = document, tag, earlier
        self.place = str(document.path)
        self.file = TextFile.read(document.path)
        self.newline = block.newline_of(self.file.text)
        self.outcomes: dict[str, Outcome] = {}
        self.edits: dict[str, str] = {}
        self.deleted: set[str] = set()

    @cached_property
    def rooms(self) -> list[Room]:
        limit = self.document.limit
        return [Room(limit, self.rest, "allowed for this file")] if limit else []

    @abstractmethod
    def has(self, item: str) -> bool: ...

    @abstractmethod
    def cost(self, entry: Entry, *, as_found: bool) -> str:
        """The text that an item adds to the file."""

    @abstractmethod
    def choose(self, entry: Entry, *, as_found: bool) -> None: ...

    @abstractmethod
    def step(self, made: Made, order: list[str]) -> Step: ...

    def hold(self, entry: Entry) -> bool:
        """Leave the item as a person left it, if they changed it here. Says whether they did."""
        last = self.earlier.get(entry.item)
        if last is None:
            return False
        stays_out = last.state is State.DELETED and last.place == self.place
        if not self.has(entry.item) and (stays_out or entry.item in self.deleted):
            self.outcomes[entry.item] = Outcome(State.DELETED)
            return True
        if entry.item not in self.edits or last.gives_way(self.edits[entry.item]):
            return False
        if self.edits[entry.item] in (entry.text, self.read_back(entry.text)):
            del self.edits[entry.item]
            return False
        self._take(entry, State.EDITED)
        return True

    def offer(self, entry: Entry) -> None:
        # Another target's block in the same file may hold it, too.
        marker = f"<!-- signoff:{tag_of(entry.item)}."
        elsewhere = marker in self._beside or (not self.has(entry.item) and marker in self.rest)
        cost = self.cost(entry, as_found=False)
        if elsewhere or any(map(entry.came_from, (self.document.path, *self.document.beside))):
            self.outcomes[entry.item] = Outcome(State.AT_SOURCE)
        elif objection := self._objection(entry):
            self.outcomes[entry.item] = Outcome(State.BLOCKED, objection)
        elif full := next((room for room in self.rooms if not room.fits(cost)), None):
            self.outcomes[entry.item] = Outcome(State.NO_ROOM, full.refusal)
        else:
            self._take(entry, State.DELIVERED)

    def written(self, text: str) -> str:
        if self.document.visible_only:
            text = "".join(char for char in text if not is_invisible(char))
        return bullets.escape(text, markdown=self.document.layout is Layout.MARKDOWN)

    def read_back(self, text: str) -> str:
        markdown = self.document.layout is Layout.MARKDOWN
        return bullets.unescape(self.written(text), markdown=markdown)

    @cached_property
    def _beside(self) -> str:
        return "".join(map(text_at, self.document.beside))

    def _objection(self, entry: Entry) -> str:
        if self.document.borrowed and entry.for_one_agent:
            return "It is for one agent, and another reads this file."
        return self.document.objection(self.written(entry.text)) if self.document.objection else ""

    def _take(self, entry: Entry, state: State) -> None:
        as_found = state is State.EDITED
        for room in self.rooms:
            room.take(self.cost(entry, as_found=as_found))
        self.choose(entry, as_found=as_found)
        self.outcomes[entry.item] = Outcome(state)
