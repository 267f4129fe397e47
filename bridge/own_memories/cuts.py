"""Cutting one entry out of a file's text, and putting it back. Nothing here touches a file."""

import re
from dataclasses import dataclass
from hashlib import sha256

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_ENDING = re.compile(r"\r\n|\r|\n")
# OpenClaw dates an entry in a comment above it, which would otherwise pass to the next one.
_DATE_ABOVE = re.compile(r"\s*<!-- observed:[^\n]*-->\s*")


@dataclass(frozen=True)
class Cut:
    """``left`` and ``above`` are checksums: of the text that was left, and of the line before."""

    text: str
    offset: int
    left: str
    above: str
    in_sections: bool = False


def cut(text: str, first: int, last: int, *, in_sections: bool = False) -> tuple[str, Cut]:
    """Lines count from 1. One separator goes with them, so that none is left doubled."""
    lines = _LINE.findall(text)
    start, end = first - 1, min(last, len(lines))
    above, below = _filled(lines, start - 1, -1), _filled(lines, end, 1)
    ending = 0
    if in_sections and below < len(lines):
        end = below + 1
    elif in_sections and above >= 0:
        # After its last entry, Hermes writes neither a sign nor a line's end.
        start = above
        if start and lines[end - 1] == lines[end - 1].rstrip("\r\n"):
            ending = len(lines[start - 1]) - len(lines[start - 1].rstrip("\r\n"))
    elif not in_sections:
        if above >= 0 and _DATE_ABOVE.fullmatch(lines[above]):
            start = above
        if start and not lines[start - 1].strip() and below > end:
            end += 1
    offset, stop = len("".join(lines[:start])) - ending, len("".join(lines[:end]))
    left = text[:offset] + text[stop:]
    above = _filled(lines, start - 1, -1)
    anchor = _checksum(lines[above].strip()) if above >= 0 else ""
    return left, Cut(text[offset:stop], offset, _checksum(left), anchor, in_sections)


def put_back(text: str, made: Cut) -> str:
    """To the byte if the text is as it was left. Else under its old neighbour, or at the end."""
    if _checksum(text) == made.left:
        return text[: made.offset] + made.text + text[made.offset :]
    newline = found[0] if (found := _ENDING.search(text + made.text)) else "\n"
    if made.in_sections:
        entry, body = re.sub(r"\A\s*§\s|\s§\s*\Z", "", made.text).strip(), text.rstrip()
        return f"{body}{newline}§{newline}{entry}{text[len(body) :]}" if body else entry
    lines = _LINE.findall(text)
    neighbours = (n + 1 for n, line in enumerate(lines) if _checksum(line.strip()) == made.above)
    at = _filled(lines, next(neighbours, len(lines)), 1)
    before, after = "".join(lines[:at]), "".join(lines[at:])
    entry = made.text.strip("\r\n") + newline
    if before and not before.endswith(("\n", "\r")):
        before += newline
    # A blank line on each side, unless both are bullets of one list.
    gaps = [
        "" if not line.strip() or (_is_bullet(line) and _is_bullet(entry)) else newline
        for line in ("".join(lines[max(at - 1, 0) : at]), "".join(lines[at : at + 1]))
    ]
    return f"{before}{gaps[0]}{entry}{gaps[1]}{after}"


def _filled(lines: list[str], at: int, step: int) -> int:
    """The nearest line that is not blank, from here in one direction. It may be off the end."""
    while 0 <= at < len(lines) and not lines[at].strip():
        at += step
    return at


def _is_bullet(line: str) -> bool:
    return line.lstrip().startswith(("- ", "* "))


def _checksum(text: str) -> str:
    return sha256(text.encode(errors="backslashreplace")).hexdigest()[:16]
