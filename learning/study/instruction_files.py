"""The instruction files and skills that a host loads, where they are on this computer."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from conversations.host_folders import home_of

# For each format: the host's files in a project, and in its own folder.
_FILES = {
    "claude-code": (
        ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/rules/**/*.md", "AGENTS.md"),
        ("CLAUDE.md", "rules/**/*.md"),
    ),
    "codex": (("AGENTS.md", "AGENTS.override.md"), ("AGENTS.md", "AGENTS.override.md")),
    "gemini-cli": (("GEMINI.md",), ("GEMINI.md",)),
    "hermes": ((".hermes.md", "AGENTS.md", "CLAUDE.md", ".cursorrules"), ("SOUL.md",)),
    "opencode": (("AGENTS.md", "CLAUDE.md"), ("AGENTS.md",)),
    "openclaw": (("AGENTS.md", "SOUL.md", "USER.md"), ()),
}
_ANY_HOST = (("AGENTS.md", "CLAUDE.md"), ())
_SKILLS = "skills/*/SKILL.md"
_SKILL_FOLDERS = (".claude", ".agents", ".codex", ".gemini", ".opencode")
_IMPORT = re.compile(r"(?<!\S)@([\w./-]+\.md)\b")


def find(places: Iterable[tuple[str, str]]) -> list[Path]:
    """``places`` are the formats and working folders of conversations. A project's come first."""
    own: list[Path] = []
    personal: list[Path] = []
    for host, cwd in places:
        in_project, in_home = _FILES.get(host, _ANY_HOST)
        for folder in _up_to_root(cwd):
            own += _files(folder, (*in_project, *(f"{one}/{_SKILLS}" for one in _SKILL_FOLDERS)))
        if host in _FILES:
            personal += _files(home_of(host), (*in_home, _SKILLS))
            personal += _files(Path.home() / ".agents", [_SKILLS])
    return list({path.resolve(): path for path in own + personal}.values())


def imported_by(path: Path, text: str) -> list[Path]:
    """Files beside it that it pulls in with ``@name.md``."""
    named = (path.parent / name for name in _IMPORT.findall(text) if ".." not in name)
    return [one for one in named if one.is_relative_to(path.parent) and one.is_file()]


def _up_to_root(cwd: str) -> list[Path]:
    """The working folder and its parents inside the repository, outermost first."""
    start = Path(cwd)
    # A path from someone's file must not make Windows call on a network share.
    if cwd.startswith(("//", "\\\\")) or not start.is_absolute():
        return []
    chain = [start, *start.parents]
    try:
        root = next((n for n, folder in enumerate(chain) if (folder / ".git").exists()), 0)
    except (OSError, ValueError):
        return []
    return chain[root::-1]


def _files(folder: Path, patterns: Iterable[str]) -> Iterator[Path]:
    for pattern in patterns:
        for path in sorted(folder.glob(pattern)):
            # A folder with this marker is a skill that Signoff delivered.
            if path.is_file() and not path.with_name(".signoff").exists():
                yield path
