"""The inside of a block: a Markdown list in which each item carries a tag and a checksum.

The checksum makes the file speak for itself. Text that matches it was written by Signoff, even
if a crash kept that from the database or an old copy was restored; any other text is an edit.
"""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from bridge.targets.files import markup
from bridge.targets.plan import Topic
from foundation.text.limits import NEWLINE

HEADINGS = {
    Topic.RULES: "## Rules",
    Topic.FACTS: "## About the user",
    Topic.STYLE: "## Style",
    Topic.STARTUP: "## At the start of a session",
    Topic.WORKFLOW: "## Ways of working",
    Topic.TOOLS: "## Tools",
    Topic.LESSONS: "## Lessons",
    Topic.METHODS: "## Methodologies",
    Topic.PLAYBOOKS: "## Playbooks",
    Topic.DIGESTS: "## Digest",
    Topic.WISHES: "## Wishes",
}

ITEM_MARKER = re.compile(r" ?<!--\s*signoff:(?P<tag>[0-9a-f]{10})\.(?P<check>[0-9a-f]{6})\s*-->")
_BULLET = re.compile(r"[-*+](?: |$)")
_UNWRITABLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff]")
#: Around a block in a repository, whose long lines and comments a linter would report.
LINT_OFF, LINT_ON = "<!-- markdownlint-disable -->", "<!-- markdownlint-restore -->"


def digest(text: str, length: int) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:length]


def tag_of(identifier: str) -> str:
    return digest(identifier, 10)


def roll_of(tags: Iterable[str]) -> str:
    """A checksum of which items a block holds. It tells a deleted line from an older copy."""
    return digest(" ".join(sorted(tags)), 6)


def escape(text: str, *, markdown: bool = True) -> str:
    """Stored text as it may stand in a file: it can't open a comment, so it can't be a marker."""
    text = _trimmed(_UNWRITABLE.sub("", "\n".join(text.splitlines())).replace("<!--", r"<\!--"))
    return markup.stable(re.sub(r"\n{3,}", "\n\n", text)) if markdown else text


def unescape(text: str, *, markdown: bool = True) -> str:
    text = (markup.plain(text) if markdown else text).replace(r"<\!--", "<!--")
    return re.sub(r"[\ud800-\udfff]", "\ufffd", text)


def _trimmed(text: str) -> str:
    """Editors strip trailing spaces on saving, which is no edit."""
    return "\n".join(line.rstrip() for line in text.strip().split("\n"))


@dataclass(slots=True)
class Bullet:
    """An item, or with no ``tag`` a person's own lines. ``after`` is the item that they follow."""

    lines: list[str]
    tag: str = ""
    check: str = ""
    after: str = ""

    @classmethod
    def of(cls, tag: str, text: str, *, edited: bool = False) -> "Bullet":
        check = "000000" if edited else digest(text, 6)
        first, *rest = text.split("\n")
        head = f"- {first} <!-- signoff:{tag}.{check} -->"
        return cls([head, *(f"  {line}" if line else "" for line in rest)], tag, check)

    @property
    def text(self) -> str:
        first, *rest = (ITEM_MARKER.sub("", line) for line in self.lines)
        first = first[2:] if _BULLET.match(first) else first
        return _trimmed("\n".join([first, *(re.sub(r"^(?: {1,2}|\t)", "", x) for x in rest)]))

    @property
    def spaced(self) -> list[str]:
        """Formatters put a blank line after an item that has one in it."""
        return [*self.lines, ""] if "" in self.lines else self.lines

    @property
    def intact(self) -> bool:
        return self.check == digest(self.text, 6)


@dataclass(slots=True)
class Contents:
    items: dict[str, Bullet] = field(default_factory=dict)
    own: list[Bullet] = field(default_factory=list)


def parse(body: str) -> Contents:
    contents = Contents()
    bullets = _split(body)
    # Copying a line is how people add one, so of two with one tag the untouched is the item.
    for bullet in sorted((b for b in bullets if b.tag), key=lambda b: not b.intact):
        contents.items.setdefault(bullet.tag, bullet)
    after = ""
    for bullet in bullets:
        if contents.items.get(bullet.tag) is bullet:
            after = bullet.tag
        elif not bullet.intact:
            lines = [ITEM_MARKER.sub("", line) for line in bullet.lines]
            contents.own.append(Bullet(lines, after=after))
    return contents


def _split(body: str) -> list[Bullet]:
    bullets: list[Bullet] = []
    current: Bullet | None = None
    blanks = 0
    for line in NEWLINE.split(body):
        if not line.strip():
            blanks += 1
            continue
        marker = ITEM_MARKER.search(line)
        if line.rstrip() in (*HEADINGS.values(), LINT_OFF, LINT_ON):
            current = None
        elif current and _continues(current, line, blanks, marked=bool(marker)):
            current.lines += [""] * blanks + [line]
        else:
            current = Bullet([line.lstrip()])
            bullets.append(current)
        if current and marker:
            current.tag, current.check = marker["tag"], marker["check"]
        blanks = 0
    return bullets


def _continues(bullet: Bullet, line: str, blanks: int, *, marked: bool) -> bool:
    if marked and bullet.tag:
        return False
    if line[0] in " \t":
        return not (marked and _BULLET.match(line.lstrip()))
    # A line that was broken in two has its marker on the second half.
    return not (bullet.tag or blanks or _BULLET.match(line))


def render(items: list[tuple[Topic, Bullet]], own: list[Bullet], *, headings: bool) -> list[str]:
    """A person's own lines stay after the item that they followed, or else go last."""
    following: dict[str, list[str]] = {}
    for bullet in own:
        following.setdefault(bullet.after, []).extend(bullet.lines)
    lines = following.pop("", [])
    for topic in Topic:
        section = [bullet for about, bullet in items if about is topic]
        if section and headings:
            lines += [""] * bool(lines) + [HEADINGS[topic], ""]
        for bullet in section:
            lines += bullet.lines if bullet is section[-1] else bullet.spaced
            lines += following.pop(bullet.tag, [])
    return lines + [line for rest in following.values() for line in rest]
