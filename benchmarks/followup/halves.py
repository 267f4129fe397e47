"""A history in two halves: rules are approved from the first, and looked for in the second."""

import zipfile
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.study.histories import History, answer, inbox, packets, signoff


@dataclass
class Halves:
    history: History
    folder: Path
    # The expected entry's id, for each approved item.
    rules: dict[str, str] = field(default_factory=dict)

    @property
    def first(self) -> set[str]:
        ordered = sorted(
            self.history.transcripts, key=lambda one: min(t.at for t in one.turns if t.at)
        )
        return {one.id for one in ordered[: len(ordered) // 2]}

    def approve_from_first(self) -> None:
        """Each expected entry that the first half shows, with that half's quotes alone."""
        self._load(first=True)
        first = self.first
        notes = [
            {**{name: entry[name] for name in ("kind", "text", "scope")}, "stated": True}
            | {"quotes": quotes}
            for entry in self.history.wanted
            if (quotes := [q["quote"] for q in entry["evidence"] if q["conversation"] in first])
        ]
        for packet in packets():
            answer(packet, notes)
        self.rules = {
            item["id"]: entry["id"]
            for item in inbox()
            for entry in self.history.wanted
            if entry["text"] in item["text"]
        }
        if self.rules:
            signoff("approve", *self.rules, "--yes")

    def load_second(self) -> None:
        self._load(first=False)

    def said_again(self) -> dict[tuple[str, str], str]:
        return {
            (self.rules[item["id"]], said["conversation"]): said["quote"]
            for item in signoff("items", "--state", "active")
            for said in item["said_again"]
        }

    def expected(self) -> set[tuple[str, str]]:
        first = self.first
        return {
            (entry["id"], quote["conversation"])
            for entry in self.history.wanted
            for quote in entry["evidence"]
            if entry["id"] in self.rules.values() and quote["conversation"] not in first
        }

    def _load(self, *, first: bool) -> None:
        into, ids = self.folder / ("first" if first else "second"), self.first
        with zipfile.ZipFile(self.history.folder / "conversations.zip") as whole:
            names = [name for name in whole.namelist() if any(i in name for i in ids) == first]
            whole.extractall(into, names)
        signoff("import", into, "--instructions", self.history.folder / "instructions.md")
