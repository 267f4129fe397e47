"""Finding, adding and removing one marked block in a person's text.

A block goes in before the text's final newline, with a separator in front of it. Taking out
those two gives back the same bytes however the text ended, and whatever was added around them.
"""

import re
from collections import Counter
from dataclasses import dataclass
from enum import Enum

from bridge.targets.files.bullets import HEADINGS, ITEM_MARKER, LINT_OFF, LINT_ON
from foundation.text.limits import NEWLINE

_MARKER = re.compile(
    r"<!--\s*signoff:(?P<side>begin|end) (?P<tag>[0-9a-f]{10})(?: (?P<word>\w+))?\s*-->"
)
_LINE = re.compile(r"[^\r\n]+")
_BREAK = r"(?:\r\n|\r(?!\n)|(?<!\r)\n)"
#: On a block that was written into an empty file, and so has no separator in front of it.
_FIRST = "first"


class Layout(Enum):
    MARKDOWN = "\n\n"
    #: Hermes' memory files: entries between lines that hold a section sign.
    SECTIONS = "\n§\n"

    @property
    def separator(self) -> str:
        return self.value.replace("\n", _BREAK)


@dataclass(frozen=True, slots=True)
class Block:
    start: int
    end: int
    body: str
    first: bool = False
    roll: str = ""


def find(text: str, tag: str) -> list[Block]:
    """Every copy of the block. One that lost a marker reaches as far as its items do."""
    markers = list(_MARKER.finditer(text))
    blocks = []
    for before, marker, after in zip([None, *markers], markers, [*markers[1:], None], strict=False):
        if marker["tag"] != tag:
            continue
        if marker["side"] == "end":
            if not _is(before, "begin", tag):
                start = _first_item(text, before.end() if before else 0, marker.start())
                blocks.append(Block(start, marker.end(), text[start : marker.start()]))
            continue
        first = marker["word"] == _FIRST
        if after and _is(after, "end", tag):
            body = text[marker.end() : after.start()]
            blocks.append(Block(marker.start(), after.end(), body, first, after["word"] or ""))
        else:
            end = _last_item(text, marker.end(), after.start() if after else len(text))
            blocks.append(Block(marker.start(), end, text[marker.end() : end], first))
    return blocks


def has_any(text: str) -> bool:
    return has_block(text) or bool(ITEM_MARKER.search(text))


def has_block(text: str) -> bool:
    return bool(_MARKER.search(text))


def outside(text: str) -> str:
    """What is a person's own in a Markdown file."""
    for tag in {marker["tag"] for marker in _MARKER.finditer(text)}:
        for found in reversed(find(text, tag)):
            text = remove(text, found, Layout.MARKDOWN)
    return text


def put(text: str, tag: str, lines: list[str], roll: str, layout: Layout) -> str:
    """The text with the block holding these lines, in the place where it was or at the end."""
    found = find(text, tag)
    first = found[0].first if found else not text
    newline = newline_of(text)
    begin = f"<!-- signoff:begin {tag}{f' {_FIRST}' if first else ''} -->"
    block = newline.join([begin, *lines, f"<!-- signoff:end {tag} {roll} -->"])
    if found:
        return text[: found[0].start] + block + text[found[0].end :]
    if first:
        return block + newline
    # Hermes refuses a file in which an entry has space around it.
    head = text.rstrip() if layout is Layout.SECTIONS else text.removesuffix(newline)
    return head + layout.value.replace("\n", newline) + block + text[len(head) :]


def remove(text: str, block: Block, layout: Layout, keep: list[str] | None = None) -> str:
    """The text without the block. Lines to ``keep`` are left in its place."""
    head, tail = text[: block.start], text[block.end :]
    if keep:
        return head + newline_of(text).join(keep) + tail
    if not block.first:
        for pattern in (layout.separator, _BREAK):
            if separator := re.compile(rf"{pattern}\Z").search(head, max(0, len(head) - 5)):
                return head[: separator.start()] + tail
    if separator := re.match(layout.separator, tail):
        rest = tail[separator.end() :]
        if (heir := _MARKER.match(rest)) and heir["side"] == "begin":
            return f"{head}<!-- signoff:begin {heir['tag']} {_FIRST} -->{rest[heir.end() :]}"
        if layout is Layout.SECTIONS:
            return head + rest
    return head + re.sub(rf"\A{_BREAK}", "", tail)


def newline_of(text: str) -> str:
    """The line ending at the text's end, or else its commonest."""
    for ending in ("\r\n", "\n", "\r"):
        if text.endswith(ending):
            return ending
    counts = Counter(NEWLINE.findall(text))
    return counts.most_common(1)[0][0] if counts else "\n"


def _is(marker: re.Match[str] | None, side: str, tag: str) -> bool:
    return marker is not None and (marker["side"], marker["tag"]) == (side, tag)


def _first_item(text: str, start: int, end: int) -> int:
    heading = None
    for line in _LINE.finditer(text, start, end):
        if ITEM_MARKER.search(line[0]):
            return _with_blank_line(text, (heading or line).start())
        heading = (heading or line) if line[0] in (*HEADINGS.values(), LINT_OFF) else None
    return end


def _with_blank_line(text: str, start: int) -> int:
    """The one that followed a lost marker is the block's own."""
    found = re.compile(rf"{_BREAK}{{2}}({_BREAK})\Z").search(text, max(0, start - 6), start)
    return found.start(1) if found else start


def _last_item(text: str, start: int, end: int) -> int:
    last, inside = start, False
    for line in _LINE.finditer(text, start, end):
        inside = bool(ITEM_MARKER.search(line[0])) or (inside and line[0][0] in " \t")
        if inside or line[0] == LINT_ON:
            last = line.end()
    blank = re.compile(rf"{_BREAK}(?={_BREAK})").match(text, last, end)
    return blank.end() if blank else last
