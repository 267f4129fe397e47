"""The block's text: whole entries under fixed headings, within a budget.

Every line of stored text is behind a marker of ours, so none of it can pass for a heading.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from django.utils.translation import gettext_noop

from foundation.text.normalize import fold, fold_char

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

OPENING = "<signoff-context>\nThe person has approved all of this for you to know and follow.\n"
CLOSING = "</signoff-context>"

_LEFT_OUT = "\nLeft out for lack of room: {}.\n"
_OUR_TAG = re.compile(r"<[\s/\\]*signoff")


class Section(StrEnum):
    """In the block's order. The first four don't depend on the request, so prompt caches hold."""

    CONSTRAINTS = gettext_noop("Hard constraints")
    PROFILE = gettext_noop("Profile")
    STYLE = gettext_noop("Style")
    HABITS = gettext_noop("Ways of working")
    SKILLS = gettext_noop("Skills")
    LESSONS = gettext_noop("Lessons")
    PLAYBOOKS = gettext_noop("Playbooks")
    METHODOLOGIES = gettext_noop("Methodologies")
    DIGESTS = gettext_noop("Recent days")


def frame_size(sections: Iterable[Section]) -> int:
    """The room that is kept for the delimiters, and for saying what these sections left out."""
    note = _left_out(Counter(dict.fromkeys(sections, 9999)))
    return len(OPENING) + len(note) + len(CLOSING)


class Entry(NamedTuple):
    """``lines`` are ready for the block. ``item`` is empty for a tag that the person set.

    An entry that only names its item is not ``whole``. ``shorter`` is such a one, to fall back on.
    """

    section: Section
    lines: str
    title: str
    why: "StrOrPromise"
    item: str = ""
    revision: str = ""
    score: float | None = None
    whole: bool = True
    shorter: "Entry | None" = None


@dataclass(frozen=True)
class Block:
    """Adding gives a new block, so the stable part is packed once and shared between requests."""

    budget: int
    body: str = ""
    entries: tuple[Entry, ...] = ()
    left_out: tuple[Entry, ...] = ()

    @property
    def room(self) -> int:
        return self.budget - _FRAME - len(self.body)

    @property
    def text(self) -> str:
        if not self.entries and not self.left_out:
            return ""
        note = _left_out(Counter(entry.section for entry in self.left_out))
        return OPENING + self.body + note + CLOSING

    def adding(self, entries: Iterable[Entry], room: int | None = None) -> "Block":
        """One section's entries, in order. A later one may fit where an earlier one did not."""
        room = self.room if room is None else min(room, self.room)
        text, taken, left = "", [], []
        for entry in entries:
            before = text or f"\n## {entry.section}\n"
            forms = filter(None, (entry, entry.shorter))
            if form := next((f for f in forms if len(before) + len(f.lines) <= room), None):
                text = before + form.lines
                taken.append(form)
            else:
                left.append(entry)
        return replace(
            self,
            body=self.body + text,
            entries=(*self.entries, *taken),
            left_out=(*self.left_out, *left),
        )


def bullet(text: str) -> str:
    """The first line as a list item, and any others quoted under it."""
    first, *rest = defused(text).strip().splitlines() or [""]
    head = f"- \\{first}" if fold(first).lstrip().startswith("#") else f"- {first}"
    return "\n".join([head, *(f"  > {line}".rstrip() for line in rest)]) + "\n"


def defused(text: str) -> str:
    """Take the bracket off anything that reads as one of our delimiters, however it is spelled."""
    if "signoff" not in fold(text):
        return text
    folded = [fold_char(char) for char in text]
    origins = [at for at, piece in enumerate(folded) for _char in piece]
    characters = list(text)
    for tag in _OUR_TAG.finditer("".join(folded)):
        characters[origins[tag.start()]] = "&lt;"
    return "".join(characters)


def _left_out(counts: Counter[Section]) -> str:
    parts = [f"{count} from {section}" for section, count in counts.items()]
    return _LEFT_OUT.format(", ".join(parts)) if parts else ""


_FRAME = frame_size(Section)
