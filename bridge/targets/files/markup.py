"""An item's text as Markdown that a formatter leaves alone, and that imports no file.

A ``prettier-ignore`` comment would be simpler, but Hermes drops a whole file that has one.
"""

import re

_CODE = r"(?P<code>(?<![`\\])(?P<ticks>`+)(?!`)[^\n]*?(?<!`)(?P=ticks)(?!`))"
# Claude Code and Gemini CLI replace "@path" with that file's content, after a space. Claude Code
# also does so wherever Markdown begins a run of text, which is never inside a code span.
_AT_SIGN = re.compile(rf"{_CODE}|(?:(?<![^\s*_~`\[\])>|])|(?<=\\[^\w\s]))@(?=\S)|\\.")
_AT_SIGN_IN_CODE = re.compile(r"(?<=\s)@(?=\S)")
_INLINE = re.compile(
    rf"{_CODE}|\\.|(?<![^\s(])\*\*[^\s*_`](?:[^*_`\n]*[^\s*_`])?\*\*(?![^\s.,:;!?)])"
    r"""|(?<![^\s("'“])(?P<name>[\w./*~:-]*[\w/*])(?=[.,:;!?)"'”]*(?!\S))"""
    r"|(?P<mark>\*|(?<![^\W_])_|_(?![^\W_]))|(?P<space>[ \t]{2,}|\t)"
)
_EMPHASIS = re.compile(r"\*|(?<![^\W_])_|_(?![^\W_])")
_FENCE = re.compile(r" *```")
_LIST_ITEM = re.compile(r" *(?:-|\d+\.) (?=\S)")
_BLOCK_START = re.compile(r"\A(?:(?=#+(?!\S)|>|\+(?!\S)|\||[-=:| ]+$)|\d+(?=\) ))")
_ESCAPED = re.compile(r"\\([@*_#>+|=:)-])")


def stable(text: str) -> str:
    lines, fenced, indent = [], False, ""
    for line in text.split("\n"):
        if _FENCE.match(line):
            fenced = not fenced
        elif line and not fenced:
            lead = found[0] if (found := _LIST_ITEM.match(line)) else ""
            rest = _INLINE.sub(_stable_inline, line[len(lead) :].lstrip())
            line = (lead or indent) + _BLOCK_START.sub(r"\g<0>\\", rest)
            # A line that follows a list's item belongs to it, and is indented to say so.
            indent = " " * len(lead) or indent
        else:
            indent = ""
        lines.append(line)
    return _AT_SIGN.sub(_without_import, "\n".join(lines))


def plain(text: str) -> str:
    """Without the backslashes that ``stable`` adds."""

    def restored(found: re.Match[str]) -> str:
        return found["code"].replace(" \\@", " @") if found["code"] else found[0][1]

    return re.sub(f"{_CODE}|{_ESCAPED.pattern}", restored, text)


def reads_the_same(one: str, other: str) -> bool:
    """Whether only a formatter can have come between the two."""
    from markdown_it import MarkdownIt

    def words(text: str) -> list[str]:
        html = MarkdownIt("commonmark").enable("table").render(text)
        return re.sub(r"</?p>", " ", html).replace("<", " <").replace(">", "> ").split()

    return words(one) == words(other)


def _stable_inline(found: re.Match[str]) -> str:
    """A name such as ``__init__.py`` reads better as code than with backslashes."""
    if found["space"]:
        return " "
    if not (word := found["name"] or found["mark"]) or not _EMPHASIS.search(word):
        return found[0]
    if found["name"] and re.search(r"[./]|^_.*[^_]$|__", word):
        return f"`{word}`"
    return _EMPHASIS.sub(r"\\\g<0>", word)


def _without_import(found: re.Match[str]) -> str:
    return r"\@" if found[0] == "@" else _AT_SIGN_IN_CODE.sub(r"\\@", found[0])
