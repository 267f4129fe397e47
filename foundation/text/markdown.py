"""Split an instruction file into entries, each of which can be read without the rest."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any
from unicodedata import east_asian_width

from foundation.text.memory_entries import Note

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode

_OWN_BLOCK = re.compile(r"<!--\s*signoff:begin\b.*?(?:<!--\s*signoff:end\b[^>]*-->|\Z)", re.DOTALL)
_OWN_ENTRY = re.compile(r"<!--\s*signoff:")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_SECTION_SIGN = re.compile(r"^[ \t]*§[ \t]*$", re.MULTILINE)
_BOLD = re.compile(r"(?<![\w*/`])\*\*(?=[^\s*/])([^*\n]{1,200})\*\*")
_CHECKBOX = re.compile(r"^\[[ xX]\] ")
_TYPED_BULLET = re.compile(r"^([ \t]*)[•·●▪‣・][ \t]*", re.MULTILINE)
# Rules, imports, tags, badges, a table of contents, and a template's empty fields.
_NOT_AN_ENTRY = re.compile(
    r"[\W_]*|@\S+|(?:</?\w+> ?|(?<=<summary>)[^<]+(?=<))+|\[?!\[.*\)|\[[^\]]*\]\(#[^)]*\)"
    r"|[^:\n]{1,40}:\s*(?:[_*]?\([^()]*\)[_*]?)?"
)
# Under these headings, an entry read alone would say the opposite of what is meant.
_REVERSING = re.compile(
    r"\b(?:never|don['’]?ts?|not|avoid|forbidden|prohibited|banned|dislikes?|anti-?patterns?"
    r"|deprecated|bad|wrong)\b|禁止|不要|避免|❌",
    re.IGNORECASE,
)
_NEGATIVE = re.compile(r"\W*(?:never|don['’]?t|do not|no|avoid)\b|\W*(?:禁止|不要)", re.IGNORECASE)
_BOTH_WAYS = re.compile(r"\bdo['’]?s? (?:and|&|/) ", re.IGNORECASE)
_STEPS = re.compile(
    r"\b(?:steps?|how to|before|after|workflow|process|setup|releas|deploy|procedure|in order)"
    r"|(?-i:\bTo \w)|步骤|流程",
    re.IGNORECASE,
)
_SAYS_ENOUGH = re.compile(r"(?:(?:dis)?like|love|hate|prefer|use|speak)s? \S|is \S", re.IGNORECASE)
_GOES_ON = re.compile(r"(?:[,，、]|\b(?:an?|the|and|or|of|to|in|on|at|by|for|with|from|is|are))$")
_LONGEST_LEAD_IN = 120
_NARROWEST_WRAP = 60
_WORDS_TO_STAND_ALONE = 3
_LISTS = ("bullet_list", "ordered_list")


def without_own_blocks(text: str) -> str:
    """What Signoff delivered is not the file's belief. Line numbers stay as they were."""
    return _OWN_BLOCK.sub(_blank, text)


def has_sections(text: str) -> bool:
    return bool(_SECTION_SIGN.search(text))


def front_matter(text: str) -> dict[str, Any]:
    found = _FRONT_MATTER.match(text)
    return front_matter_fields(found[1][:20_000]) if found else {}


def front_matter_fields(source: str) -> dict[str, Any]:
    import yaml

    try:
        # The base loader builds only strings, lists and mappings.
        fields = yaml.load(source, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        # Hosts accept ``globs: *.ts`` and an unquoted colon in a value, which are not YAML.
        fields = dict(re.findall(r"^([\w-]+):[ \t]*(.*?)[ \t\r]*$", source, re.MULTILINE))
    return fields if isinstance(fields, dict) else {}


def sections(text: str) -> list[Note]:
    """Hermes's layout: entries between lines that hold only a section sign."""
    notes, line = [], 1
    for part in _SECTION_SIGN.split(text):
        entry = _COMMENT.sub(_blank, part).strip()
        if entry and not _OWN_ENTRY.search(part):
            first = line + part[: -len(part.lstrip())].count("\n")
            notes.append(Note(entry, first, last_line=line + part.rstrip().count("\n")))
        line += part.count("\n")
    return notes


def as_one(text: str) -> list[Note]:
    """A file that is one entry, under its front matter."""
    body = _BOLD.sub(r"\1", _COMMENT.sub("", _FRONT_MATTER.sub("", text))).strip()
    return [Note(body, 1, last_line=text.count("\n") + 1)] if body else []


def entries(text: str) -> list[Note]:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

    body = _COMMENT.sub(_blank, _FRONT_MATTER.sub(_blank, text))
    body = _TYPED_BULLET.sub(r"\1- ", body)
    tree = SyntaxTreeNode(MarkdownIt("commonmark", {"html": False}).enable("table").parse(body))
    notes = _Splitter(body.split("\n")).blocks(tree.children, lead="")
    condition = _condition(front_matter(text))
    return [replace(note, text=condition + note.text) for note in notes]


def _blank(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n")


def _condition(fields: dict[str, Any]) -> str:
    """A rule for some files must not become a rule for all of them."""
    globs = fields.get("globs") or fields.get("paths") or []
    names = [
        name for name in (globs if isinstance(globs, list) else [globs]) if isinstance(name, str)
    ]
    if not names or fields.get("alwaysApply") == "true" or {"*", "**", "**/*"} & set(names):
        return ""
    return f"In {', '.join(names)}: "


class _Splitter:
    def __init__(self, lines: list[str]) -> None:
        self._lines = lines
        self._heading = ""

    def blocks(self, nodes: list["SyntaxTreeNode"], lead: str) -> Iterator[Note]:
        """``lead`` is the phrase that introduced these blocks, such as "Before a release:"."""
        waiting = list(reversed(nodes))
        while waiting:
            node = waiting.pop()
            if node.type == "heading":
                self._heading = _prose(node)
            elif node.type == "paragraph":
                yield from self._paragraph(node, waiting, lead)
            elif node.type == "blockquote":
                yield from self.blocks(node.children, lead)
            elif node.type in ("fence", "code_block") or self._is_procedure(node):
                title = lead or (f"{self._heading}:" if self._heading else "")
                yield self._spanning(f"{title}\n{self._source(node)}", node, node)
            else:
                yield from self._collection(node, lead)

    def _paragraph(
        self, node: "SyntaxTreeNode", waiting: list["SyntaxTreeNode"], lead: str
    ) -> Iterator[Note]:
        text, following = _CHECKBOX.sub("", _prose(node)), waiting[-1] if waiting else None
        introduces = text.endswith((":", "：")) or (node.level > 0 and len(text.split()) < 4)
        if following and (
            following.type == "fence" or (introduces and self._is_procedure(following))
        ):
            yield self._spanning(f"{lead} {text}\n{self._source(waiting.pop())}", node, following)
        elif following and introduces and following.type in (*_LISTS, "table"):
            if len(text) > _LONGEST_LEAD_IN:
                yield self._spanning(
                    f"{lead} {text}\n{self._source(waiting.pop())}", node, following
                )
            else:
                yield from self._collection(waiting.pop(), f"{lead} {text.rstrip(':：')}:".strip())
        else:
            statements = _statements(node, text)
            for offset, line in statements:
                first = _line(node) + offset
                last = first if len(statements) > 1 else self._last_line(node)
                yield from self._note(line, first, last, lead)

    def _collection(self, node: "SyntaxTreeNode", lead: str) -> Iterator[Note]:
        if node.type in _LISTS:
            for item in node.children:
                yield from self.blocks(item.children, lead)
        elif node.type == "table":
            header, *rows = (row for section in node.children for row in section.children)
            for row in rows:
                cells = zip(map(_prose, header.children), map(_prose, row.children), strict=False)
                text = "; ".join(f"{name}: {cell}".lstrip(": ") for name, cell in cells if cell)
                yield from self._note(text, _line(row), _line(row), lead)

    def _note(self, text: str, line: int, last_line: int, lead: str) -> Iterator[Note]:
        if _NOT_AN_ENTRY.fullmatch(text):
            return
        heading = self._heading.rstrip(":：")
        reversed_ = _REVERSING.search(heading) and not _BOTH_WAYS.search(heading)
        fragment = len(text.split()) < _WORDS_TO_STAND_ALONE and text.isascii()
        fragment = fragment and ":" not in text and not text.endswith((".", "!"))
        fragment = fragment and not _SAYS_ENOUGH.match(text)
        if heading and not _NEGATIVE.match(text) and (reversed_ or (fragment and not lead)):
            lead = f"{heading}: {lead}".strip()
        yield Note(f"{lead} {text}".strip(), line, last_line=last_line)

    def _spanning(self, text: str, first: "SyntaxTreeNode", last: "SyntaxTreeNode") -> Note:
        return Note(text.strip(), _line(first), last_line=self._last_line(last))

    def _last_line(self, node: "SyntaxTreeNode") -> int:
        """A list's own range takes in the blank lines after it."""
        start, end = node.map or (0, 0)
        return start + "\n".join(self._lines[start:end]).rstrip().count("\n") + 1

    def _is_procedure(self, node: "SyntaxTreeNode") -> bool:
        """Numbered steps belong together. Numbered rules, under a heading that says so, don't."""
        title = self._heading
        if node.previous_sibling and node.previous_sibling.type == "paragraph":
            title += " " + _prose(node.previous_sibling)
        return node.type == "ordered_list" and bool(_STEPS.search(title))

    def _source(self, node: "SyntaxTreeNode") -> str:
        start, end = node.map or (0, 0)
        return textwrap.dedent("\n".join(self._lines[start:end])).strip("\n")


def _line(node: "SyntaxTreeNode") -> int:
    return node.map[0] + 1 if node.map else 0


def _prose(node: "SyntaxTreeNode") -> str:
    return " ".join(_BOLD.sub(r"\1", node.children[0].content).split()) if node.children else ""


def _is_whole(line: str) -> bool:
    """It ends a sentence, or it is too short to have been wrapped."""
    width = sum(2 if east_asian_width(char) == "W" else 1 for char in line)
    ends = line.endswith((".", "!", "。")) or (
        width < _NARROWEST_WRAP and not _GOES_ON.search(line)
    )
    return ends and not line[:1].islower()


def _statements(node: "SyntaxTreeNode", text: str) -> list[tuple[int, str]]:
    """People also write one rule or field a line with no bullets, which Markdown runs together."""
    lines = [_BOLD.sub(r"\1", line).strip() for line in node.children[0].content.split("\n")]
    separate = all(re.match(r"[\w ]{1,30}:(?: |$)", line) or _is_whole(line) for line in lines)
    return (
        list(enumerate(lines)) if separate and len(lines) > 1 and node.level == 0 else [(0, text)]
    )
