"""Cuts a shell line into words, operators and redirections.

Agents write here-documents, substitutions and unbalanced quotes, which ``shlex`` refuses or
misreads. This takes any text in one pass and never raises. The before-tool hook uses it, so it
imports only ``re``.
"""

import re

_TOKEN = re.compile(
    r"(?P<space>(?:[ \t\r]|\\\r?\n)+|\#[^\n]*)"
    r"|(?P<redirect>\d?(?:<<<|<<-?|>>|>&|<&|>\||[<>](?!\())|&>>?)"
    r"|(?P<operator>&&|\|\||\|&|[;|&\n()])"
)
_PLAIN = re.compile(r"[^\s;|&()<>'\"`\\$]+")
_CLOSERS = {'"': '"', "`": "`", "(": ")", "{": "}"}
# These are compiled when a line first needs them.
_QUOTED = r"""(?s)\$'((?:[^'\\]|\\.)*)'?|'([^']*)'?|"((?:[^"\\]|\\.)*)"?|\\([^\w.])"""
_ESCAPING_QUOTE = r"(?s)\$'(?:[^'\\]|\\.)*'?"
_INNER_DOCUMENT = r"""<<-?[ \t]*['"\\]?([A-Za-z_][\w-]*)['"]?[^\n)]*\n"""


def tokens(line: str) -> list[tuple[str, str]]:
    """Each is a ``word``, an ``operator`` or a ``redirect``. A here-document's marker is followed
    by its text: ``literal`` if the marker is quoted, else a ``document``, which is expanded."""
    found: list[tuple[str, str]] = []
    markers: list[int] = []
    position = 0
    while position < len(line):
        if match := _TOKEN.match(line, position):
            position = match.end()
            if match.lastgroup != "space":
                found.append((str(match.lastgroup), match[0]))
            while match[0] == "\n" and markers:
                index = markers.pop(0)
                marker = found[index][1]
                end, after = _document_end(line, position, unquote(marker).lstrip("\\"))
                kind = "literal" if set(marker) & set("'\"\\") else "document"
                found[index + 1], position = (kind, line[position:end]), after
            continue
        end = max(_end(line, position, []), position + 1)
        if (word := line[position:end]).strip():
            kind, sign = found[-1] if found else ("", "")
            found.append(("word", word))
            if kind == "redirect" and sign.lstrip("0123456789") in ("<<", "<<-"):
                markers.append(len(found) - 1)
                found.append(("literal", ""))
        position = end
    return found


def unquote(word: str) -> str:
    """A backslash before a letter stays, so that Windows paths survive."""

    def inner(match: "re.Match[str]") -> str:
        if match[3] is not None:
            return re.sub(r'\\(["\\$`])', r"\1", match[3])
        if match[1] is not None:
            return match[1].replace("\\n", "\n").replace("\\'", "'")
        return match[2] if match[2] is not None else match[4].strip("\n")

    return re.sub(_QUOTED, inner, word) if "'" in word or '"' in word or "\\" in word else word


def substitutions(text: str, *, is_document: bool = False) -> list[str]:
    """The lines that are run to expand a word: in ``$(…)``, ``<(…)`` and backticks."""
    found: list[str] = []
    position, is_quoted = 0, is_document
    while position < len(text) and ("(" in text or "`" in text):
        char, pair = text[position], text[position : position + 2]
        if char == "\\" or (pair == "$(" and text.startswith("$((", position)):
            position += 2
        elif not is_quoted and (char == "'" or pair == "$'"):
            position = _after_quote(text, position)
        elif char == "`" or pair == "$(" or (not is_quoted and pair in ("<(", ">(")):
            start, closer = (position + 1, "`") if char == "`" else (position + 2, ")")
            position = _end(text, start, [closer])
            found.append(text[start:position].removesuffix(closer))
        else:
            is_quoted ^= char == '"' and not is_document
            position += 1
    return found


def _document_end(line: str, position: int, marker: str) -> tuple[int, int]:
    """Where its text ends, and where the line goes on. An indented marker is the last resort."""
    for indent in (r"\t*", r"[ \t]*"):
        ending = re.compile(rf"(?m)^{indent}{re.escape(marker)}(?:[ \t\r]*$\n?|(?=\)))")
        if end := ending.search(line, position):
            return end.span()
    return len(line), len(line)


def _after_quote(line: str, position: int) -> int:
    if line[position] == "$" and (quote := re.compile(_ESCAPING_QUOTE).match(line, position)):
        return quote.end()
    return line.find("'", position + 1) + 1 or len(line)


def _end(line: str, position: int, closers: list[str]) -> int:
    """Of a word, or of what is open already and ends with ``closers``."""
    is_word = not closers
    while position < len(line) and (is_word or closers):
        char, inside = line[position], closers[-1] if closers else ""
        pair = line[position : position + 2]
        if not inside and (plain := _PLAIN.match(line, position)):
            position = plain.end()
        elif char == "\\":
            position += 2
        elif char == inside:
            closers.pop()
            position += 1
        elif pair in ("$(", "${") or (not inside and pair in ("<(", ">(")):
            closers.append(_CLOSERS[pair[1]])
            position += 2
        elif (char == "'" or pair == "$'") and inside not in ('"', "`"):
            position = _after_quote(line, position)
        elif (char in '"`' and inside != "`") or (char == "(" and inside == ")"):
            closers.append(_CLOSERS[char])
            position += 1
        elif inside == ")" and (pair == "<<" or (char == "#" and line[position - 1].isspace())):
            position = _after_prose(line, position)
        elif inside or char == "$":
            position += 1
        else:
            break
    return min(position, len(line))


def _after_prose(line: str, position: int) -> int:
    """A comment or a here-document inside ``$(…)``, where a quote or a bracket means nothing."""
    if line[position] == "#":
        return line.find("\n", position) + 1 or position + 1
    if document := re.compile(_INNER_DOCUMENT).match(line, position):
        return _document_end(line, document.end(), document[1])[1]
    return position + (3 if line.startswith("<<<", position) else 2)
