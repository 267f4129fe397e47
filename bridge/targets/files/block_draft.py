"""A target's items as one marked block in a Markdown file."""

import os
import re
from collections.abc import Mapping
from difflib import SequenceMatcher
from functools import partial

from bridge.targets.files import block, bullets, markup
from bridge.targets.files.bullets import Bullet, tag_of
from bridge.targets.files.draft import Document, Draft
from bridge.targets.files.textfile import Made
from bridge.targets.plan import PRESENT, DeliveryError, Earlier, Entry, State, Step, Topic

#: How alike a line that lost its marker must be to a missing item, to count as an edit of it.
SAME_LINE = 0.6
# Version 0.1.0 began a block with its first heading, which formatters move.
_CRAMPED = re.compile(r"(?:\r\n|\r|\n)## ")


class BlockDraft(Draft):
    def __init__(self, document: Document, tag: str, earlier: Mapping[str, Earlier]) -> None:
        super().__init__(document, tag, earlier)
        found = block.find(self.file.text, tag)
        if len(found) > 1:
            raise DeliveryError(
                f"{self.place} holds Signoff's block {tag} twice. Delete one copy, then retry."
            )
        self.block = found[0] if found else None
        self.found = bullets.parse(self.block.body if self.block else "")
        self.disturbed = bool(self.block and self.block.roll != bullets.roll_of(self.found.items))
        if self.disturbed:
            self._look_for_missing()
        for item, last in earlier.items():
            self._look_for_edit(item, last)
        self.chosen: dict[str, tuple[Topic, Bullet]] = {}
        own = [line for bullet in self.found.own for line in bullet.lines]
        self.rest = self.file.text
        if self.block:
            self.rest = block.remove(self.file.text, self.block, document.layout, keep=own)
        self.linted = any(os.path.exists(folder / ".git") for folder in self.file.path.parents)  # noqa: PTH110

    def _look_for_missing(self) -> None:
        """Find items whose line lost its marker. The others were deleted."""
        for item, last in self.earlier.items():
            tag = tag_of(item)
            there = last.place == self.place and last.state in {*PRESENT, State.WITHDRAWING}
            if not there or tag in self.found.items:
                continue
            text = self.written(last.text)
            likeness, index = max(
                (
                    (SequenceMatcher(None, text, own.text[: 4 * len(text)]).ratio(), index)
                    for index, own in enumerate(self.found.own)
                ),
                default=(0.0, 0),
            )
            if likeness >= SAME_LINE:
                line = self.found.own.pop(index).text
                self.found.items[tag] = Bullet.of(tag, line, edited=line != text)
            elif last.state in PRESENT:
                self.deleted.add(item)

    def _look_for_edit(self, item: str, last: Earlier) -> None:
        bullet = self.found.items.get(tag_of(item))
        if bullet is None or bullet.intact:
            return
        written = self.written(last.text)
        if any(markup.reads_the_same(bullet.text, text) for text in (written, last.text)):
            self.found.items[bullet.tag] = Bullet.of(bullet.tag, written)
        else:
            self.edits[item] = bullets.unescape(bullet.text)

    def has(self, item: str) -> bool:
        return tag_of(item) in self.found.items

    def _bullet(self, entry: Entry, as_found: bool) -> Bullet:
        tag = tag_of(entry.item)
        return self.found.items[tag] if as_found else Bullet.of(tag, self.written(entry.text))

    def cost(self, entry: Entry, *, as_found: bool) -> str:
        """With the heading and the markers that it brings."""
        lines = self._bullet(entry, as_found).spaced
        if all(entry.topic is not other for other, _ in self.chosen.values()):
            lines = ["", bullets.HEADINGS[entry.topic], "", *lines]
        if not self.chosen:
            lines = ["", "", *self._put("", [], bullets.roll_of([])).splitlines(), *lines]
            lines += [] if self.file.text else self.document.preamble.splitlines()
        return self.newline.join(lines) + self.newline

    def choose(self, entry: Entry, *, as_found: bool) -> None:
        self.chosen[entry.item] = (entry.topic, self._bullet(entry, as_found))

    def step(self, made: Made, order: list[str]) -> Step:
        items = [self.chosen[item] for item in order if item in self.chosen]
        wanted = {bullet.tag: (bullet.check, bullet.text) for _, bullet in items}
        found = {tag: (bullet.check, bullet.text) for tag, bullet in self.found.items.items()}
        if not items:
            text = self.rest
        elif self.block and wanted == found and not self._is_untidy(self.block):
            # Whatever a formatter or a person did to the spacing and the order may stay.
            text = self.file.text
        else:
            lines = bullets.render(items, self.found.own, headings=True)
            start = self.file.text if self.file.exists else self.document.preamble
            text = self._put(start, lines, bullets.roll_of(wanted))
        write = partial(self.document.save, self.file, text, made)
        before, after = (self._readable(each) for each in (self.file.text, text))
        return Step(self.place, self.outcomes, self.edits, before, after, write)

    def _is_untidy(self, found: block.Block) -> bool:
        return self.disturbed or bool(_CRAMPED.match(found.body))

    def _put(self, text: str, lines: list[str], roll: str) -> str:
        lines = ["", *lines, ""]
        if self.linted:
            lines = [bullets.LINT_OFF, *lines, bullets.LINT_ON]
        return block.put(text, self.tag, lines, roll, self.document.layout)

    def _readable(self, text: str) -> str:
        """This block alone, since the rest of a shared file may be about someone else."""
        body = "".join(found.body for found in block.find(text, self.tag))
        body = body.replace(bullets.LINT_OFF, "").replace(bullets.LINT_ON, "")
        return bullets.ITEM_MARKER.sub("", body).strip()
