"""For each host that keeps a memory of its own: its files, and what an entry is in them."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from bridge.targets.types.openclaw import OpenClaw
from conversations.host_folders import home_of
from features.memory_audit.formats import Layout
from foundation.errors import InvalidError
from foundation.text import markdown
from foundation.text.memory_entries import Note, Subject

#: A line of Claude Code's index, which stands for the file that it links to.
POINTER = re.compile(r"^[ \t]*[-*] +\[[^\]\n]*\]\((?:\./)?([^()/\n]+\.md)\).*$", re.MULTILINE)
INDEX = "MEMORY.md"
DAILY = "memory/????-??-??.md"

_WIKI_LINK = re.compile(r"\[\[([\w -]+)\]\]")
_HEADING = re.compile(r"(#{1,6}) +(.*)")
_CODEX_POINTERS = re.compile(r"What['’]s in Memory|rollout_summary_files|keywords", re.IGNORECASE)
_CODEX_FIELD = re.compile(r"v\d+\s*$|scope:|applies_to:(?:\s*cwd=((?:/|~/|\w:[\\/])[^;,]*))?")
_CODEX_TASKS = re.compile(r"(?:\s*\[(?:Task \d+|ad-hoc note)\])+$")
_OPENCLAW_INSTRUCTIONS = re.compile(r"\A# USER\.md - User Model\n.*?^## Directives$", re.S | re.M)
_OPENCLAW_TEMPLATE = re.compile(
    r"Replace the example below|_?Learn about the person|_?\(What do they care|The more you know"
    r"|\w+ \.\.\.$|(?:Related: )?\[[^\]]*\]\([^)]*\)$"
)


@dataclass(frozen=True)
class Notebook:
    """``wrote`` is the reason on a card. Its files are ``folder().glob(pattern)``."""

    host: str
    label: str
    wrote: str
    folder: Callable[[], Path]
    patterns: tuple[str, ...]
    layout: Layout

    @property
    def places(self) -> list[Path]:
        return [self.folder() / pattern for pattern in self.patterns]


def notebook_of(host: str) -> Notebook:
    if host not in NOTEBOOKS:
        raise InvalidError(
            _("Signoff can't watch the memory of “%(host)s”. It watches: %(hosts)s.")
            % {"host": host, "hosts": ", ".join(NOTEBOOKS)}
        )
    return NOTEBOOKS[host]


def is_one_entry(text: str, path: Path) -> bool:
    """Claude Code gives each memory a file with a name, and a line in its index."""
    return path.name != INDEX and "name" in markdown.front_matter(text)


def _bullets(text: str) -> list[Note]:
    """Without a line that introduced entries which are gone."""
    return [note for note in markdown.entries(text) if not note.text.endswith((":", "："))]


def _claude_code(text: str, path: Path) -> list[Note]:
    if not is_one_entry(text, path):
        return _bullets(POINTER.sub("", text))
    return [replace(note, text=_WIKI_LINK.sub(r"\1", note.text)) for note in markdown.as_one(text)]


def _codex(text: str, path: Path) -> list[Note]:
    """Its files are half index. A task group names the folder that its entries are about."""
    lines, folders = [], []
    folder, skipping_under = "", 0
    for line in text.split("\n"):
        if heading := _HEADING.match(line):
            level = len(heading[1])
            if not skipping_under or level <= skipping_under:
                skipping_under = level if _CODEX_POINTERS.match(heading[2]) else 0
            folder = "" if level == 1 else folder
        if field := _CODEX_FIELD.match(line):
            folder = (field[1] or folder).strip()
        lines.append("" if field or skipping_under else _CODEX_TASKS.sub("", line))
        folders.append(folder)
    return [replace(note, folder=folders[note.line - 1]) for note in _bullets("\n".join(lines))]


def _hermes(text: str, path: Path) -> list[Note]:
    return _about(markdown.sections(text), path)


def _openclaw(text: str, path: Path) -> list[Note]:
    text = _OPENCLAW_INSTRUCTIONS.sub(lambda found: "\n" * found[0].count("\n"), text)
    return _about([n for n in _bullets(text) if not _OPENCLAW_TEMPLATE.match(n.text)], path)


def _about(notes: list[Note], path: Path) -> list[Note]:
    subject = Subject.PERSON if path.name == "USER.md" else Subject.OTHER
    return [replace(note, subject=subject) for note in notes]


NOTEBOOKS = {
    each.host: each
    for each in (
        Notebook(
            "claude-code",
            "Claude Code",
            gettext_noop("Claude Code wrote this down"),
            partial(home_of, "claude-code"),
            ("projects/*/memory/*.md",),
            _claude_code,
        ),
        Notebook(
            "codex",
            "Codex",
            gettext_noop("Codex wrote this down"),
            partial(home_of, "codex"),
            ("memories*/memory_summary.md", "memories*/MEMORY.md"),
            _codex,
        ),
        Notebook(
            "hermes",
            "Hermes",
            gettext_noop("Hermes wrote this down"),
            partial(home_of, "hermes"),
            ("memories/USER.md", "memories/MEMORY.md"),
            _hermes,
        ),
        Notebook(
            "openclaw",
            "OpenClaw",
            gettext_noop("OpenClaw wrote this down"),
            OpenClaw.workspace,
            ("USER.md", "MEMORY.md", DAILY),
            _openclaw,
        ),
    )
}
