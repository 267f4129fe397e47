"""The layout of a digest's body: headed lists, a line for each entry."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from features.search.passages import clipped
from learning.review.citations import Citation
from learning.review.models import Item

MOST_LINES = 8
LINE_CHARACTERS = 320


class Section(StrEnum):
    """An agent reads these, so they are not translated."""

    SUMMARY = "Summary"
    PREFERENCES = "Preferences"
    BACKGROUND = "Project background"
    DECISIONS = "Decisions"
    LESSONS = "Lessons"


@dataclass
class Notes:
    """A digest in the making."""

    sections: dict[Section, list[str]] = field(default_factory=lambda: defaultdict(list))
    citations: list[Citation] = field(default_factory=list)
    quoted: list[Item] = field(default_factory=list)


_HEADINGS = {f"{section}:" for section in Section}


def one_line(text: str) -> str:
    return clipped(text, LINE_CHARACTERS)


def render(sections: Mapping[Section, Sequence[str]]) -> str:
    lines: list[str] = []
    for section in Section:
        entries = list(dict.fromkeys(filter(None, map(one_line, sections.get(section, ())))))
        # Every section, full, stays within the length that a digest may have.
        most = MOST_LINES if section is Section.SUMMARY else MOST_LINES // 2
        if len(entries) > most:
            entries[most - 1 :] = [f"And {len(entries) - most + 1} more."]
        if entries:
            lines += [f"{section}:", *(f"- {entry}" for entry in entries)]
    return "\n".join(lines)


def without(body: str, unwanted: Callable[[str], bool]) -> str:
    """Leaves out those lines, and headings that are left with none."""
    kept = [line for line in body.splitlines() if line in _HEADINGS or not unwanted(line)]
    return "\n".join(
        line
        for line, following in zip(kept, [*kept[1:], f"{Section.SUMMARY}:"], strict=False)
        if not (line in _HEADINGS and following in _HEADINGS)
    )
