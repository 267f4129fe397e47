"""A target's items in one of Hermes' memory files: an entry each, between section signs.

Hermes scans, replaces and removes whole entries, so a shared one would share their fate.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from difflib import SequenceMatcher
from functools import partial

from bridge.targets.files import block, bullets
from bridge.targets.files.block import Layout
from bridge.targets.files.block_draft import SAME_LINE
from bridge.targets.files.bullets import ITEM_MARKER, digest, tag_of
from bridge.targets.files.draft import Document, Draft
from bridge.targets.files.textfile import Made
from bridge.targets.plan import PRESENT, Earlier, Entry, State, Step
from foundation.text.limits import NEWLINE

_SEPARATOR = re.compile(f"({Layout.SECTIONS.separator})")


class Sections:
    """A file's entries. Those that are left keep the very bytes between and around them."""

    def __init__(self, text: str) -> None:
        body = text.rstrip()
        while body.endswith(("\n§", "\r§")):
            body = body[:-1].rstrip()
        self.tail, self.newline = text[len(body) :], block.newline_of(text)
        parts = _SEPARATOR.split(body) if body else []
        self.texts, self.separators = parts[::2], ["", *parts[1::2]]

    def tags(self) -> dict[int, str]:
        """A block that version 0.1.0 wrote is no item's entry."""
        return {
            index: marker["tag"]
            for index, text in enumerate(self.texts)
            if (marker := ITEM_MARKER.search(text)) and not block.has_block(text)
        }

    def changed(self, changes: Mapping[int, str | None], added: Iterable[str] = ()) -> str:
        texts = (changes.get(index, text) for index, text in enumerate(self.texts))
        separator = Layout.SECTIONS.value.replace("\n", self.newline)
        pairs = [*zip(self.separators, texts, strict=False), *((separator, new) for new in added)]
        kept = [(before, text) for before, text in pairs if text is not None]
        return "".join(before * bool(n) + text for n, (before, text) in enumerate(kept)) + self.tail


def without_items(text: str, items: Iterable[str]) -> str:
    sections, tags = Sections(text), set(map(tag_of, items))
    return sections.changed({n: None for n, tag in sections.tags().items() if tag in tags})


class SectionsDraft(Draft):
    def __init__(self, document: Document, tag: str, earlier: Mapping[str, Earlier]) -> None:
        super().__init__(document, tag, earlier)
        self.sections = Sections(self._without_block())
        owed = {tag_of(i): i for i, last in earlier.items() if last.state is not State.AT_SOURCE}
        self.ours = {n: owed[tag] for n, tag in self.sections.tags().items() if tag in owed}
        self._look_for_missing()
        self.found = {item: index for index, item in reversed(self.ours.items())}
        for item, index in self.found.items():
            text, marker = self._text(index), ITEM_MARKER.search(self.sections.texts[index])
            is_intact = marker and marker["check"] == digest(text, 6)
            if not is_intact and text != self.written(earlier[item].text):
                self.edits[item] = bullets.unescape(text, markdown=False)
        self.chosen: dict[str, str] = {}
        self.rest = self.sections.changed(dict.fromkeys(self.ours))

    def _without_block(self) -> str:
        """Version 0.1.0 wrote one entry that held every item."""
        text, self.in_block = self.file.text, bool(block.find(self.file.text, self.tag))
        while found := block.find(text, self.tag):
            contents = bullets.parse(found[-1].body)
            entries = [own.text for own in contents.own] + [
                f"{each.text} <!-- signoff:{each.tag}.{each.check} -->"
                for each in contents.items.values()
            ]
            lines = Layout.SECTIONS.value.join(entries).splitlines()
            text = block.remove(text, found[-1], Layout.SECTIONS, keep=lines)
        return text

    def _look_for_missing(self) -> None:
        """Hermes replaces an entry whole, marker and all, and leaves the new one in its place."""
        now = _order(self.sections)
        for item, last in self.earlier.items():
            there = last.place == self.place and last.state in {*PRESENT, State.WITHDRAWING}
            if not there or item in self.ours.values():
                continue
            before, text = last.order.split(), self.written(last.text)
            new = {n for n, mark in enumerate(now) if mark[0] == "." and mark not in before}
            new -= self.ours.keys()
            alike = {n: SequenceMatcher(None, text, self._text(n)).ratio() for n in new}
            best = max(alike, key=alike.__getitem__, default=-1)
            index = best if alike.get(best, 0) >= SAME_LINE else _heir(tag_of(item), before, now)
            if index in new:
                self.ours[index] = item
            elif last.state in PRESENT and self.file.exists:
                self.deleted.add(item)

    def _text(self, index: int) -> str:
        return NEWLINE.sub("\n", ITEM_MARKER.sub("", self.sections.texts[index])).strip()

    def written(self, text: str) -> str:
        return re.sub(r"(?m)^§$", r"\\§", super().written(text))

    def has(self, item: str) -> bool:
        return item in self.found

    def _entry(self, entry: Entry, as_found: bool) -> str:
        text = self._text(self.found[entry.item]) if as_found else self.written(entry.text)
        check = "000000" if as_found else digest(text, 6)
        marked = f"{text} <!-- signoff:{tag_of(entry.item)}.{check} -->"
        return marked.lstrip().replace("\n", self.newline)

    def cost(self, entry: Entry, *, as_found: bool) -> str:
        return Layout.SECTIONS.value.replace("\n", self.newline) + self._entry(entry, as_found)

    def choose(self, entry: Entry, *, as_found: bool) -> None:
        self.chosen[entry.item] = self._entry(entry, as_found)

    def step(self, made: Made, order: list[str]) -> Step:
        changes: dict[int, str | None] = dict.fromkeys(self.ours)
        changes |= {index: self.chosen.get(item) for item, index in self.found.items()}
        added = [self.chosen[item] for item in order if item in self.chosen.keys() - self.found]
        text = self.sections.changed(changes, added)
        if self.in_block and not text.strip():
            text = ""
        marks = " ".join(_order(Sections(text)))
        outcomes = {item: replace(each, order=marks) for item, each in self.outcomes.items()}
        before = [self._text(index) for index in sorted(self.ours)]
        after = [ITEM_MARKER.sub("", each) for each in (*changes.values(), *added) if each]
        write = partial(self.document.save, self.file, text, made)
        return Step(self.place, outcomes, self.edits, "\n".join(before), "\n".join(after), write)


def _order(sections: Sections) -> list[str]:
    """For each entry its item's tag, or a dot and a checksum."""
    tags = sections.tags()
    return [tags.get(n) or f".{digest(text.strip(), 4)}" for n, text in enumerate(sections.texts)]


def _heir(tag: str, before: list[str], now: list[str]) -> int:
    for change, start, end, new_start, new_end in SequenceMatcher(None, before, now).get_opcodes():
        if change == "replace" and tag in before[start:end] and end - start <= new_end - new_start:
            return new_start + before.index(tag) - start
    return -1
