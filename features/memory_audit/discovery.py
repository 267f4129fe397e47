"""Find the memory files under a folder, and those in the usual places on this computer."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from conversations.host_folders import home_of
from features.memory_audit.formats.palace import DATABASES

_MEMORY_FILE = re.compile(
    r"""(?:^|/)(?:
        (?:claude|claude\.local|agents|agents\.override|gemini|memory|user|soul|tools|identity)\.md
        |\.cursorrules
        |(?:\.learnings|memory|memories)/(?!readme)[^/]+\.md
        |\.(?:claude|cursor)/rules/.+\.mdc?
        |[^/]+\.mdc
    )$""",
    re.VERBOSE | re.IGNORECASE,
)
_NOT_ENTERED = frozenset(
    {
        ".git",
        "node_modules",
        ".venv",
        "venv",
        "site-packages",
        "__pycache__",
        ".worktrees",
        "vendor",
    }
)
_IN_HOSTS_FOLDERS = {
    "claude-code": ("CLAUDE.md", "rules", "skills", "projects/*/memory"),
    "codex": ("AGENTS.md",),
    "gemini-cli": ("GEMINI.md", "skills"),
    "openclaw": ("workspace", "skills"),
    "hermes": ("memories", "SOUL.md", "skills"),
    "opencode": ("AGENTS.md", "skills"),
    "cursor": ("rules", "skills"),
}
_IN_HOME = (".agents/skills", ".mempalace/palace")


def usual_places() -> list[Path]:
    """Only looks at names. Nothing is read until the person asks."""
    folders = [(home_of(host), patterns) for host, patterns in _IN_HOSTS_FOLDERS.items()]
    return [
        path
        for folder, patterns in [*folders, (Path.home(), _IN_HOME)]
        for pattern in patterns
        for path in sorted(folder.glob(pattern))
    ]


def sources_under(path: Path) -> Iterator[Path]:
    """A file that is named is taken whatever it is called. In a folder, names decide."""
    if not path.is_dir():
        yield path.parent if path.name in DATABASES else path
        return
    entered: set[str] = set()
    for place, folders, names in os.walk(path, followlinks=True):
        folder, real = Path(place), os.path.realpath(place)
        whole = _as_a_whole(folder, names)
        if real not in entered:
            yield from whole if whole is not None else _files(folder, names, top=folder == path)
        again = real in entered or whole is not None
        folders[:] = [] if again else sorted(set(folders) - _NOT_ENTERED)
        entered.add(real)


def _as_a_whole(folder: Path, names: list[str]) -> list[Path] | None:
    if not set(DATABASES).isdisjoint(names):
        return [folder]
    if "SKILL.md" in names and folder.name != ".learnings" and not _is_project(folder):
        # A folder with this marker is a skill that Signoff delivered.
        return [] if ".signoff" in names else [folder / "SKILL.md"]
    return None


def _is_project(folder: Path) -> bool:
    return (folder / ".git").exists()


def _files(folder: Path, names: Iterable[str], *, top: bool) -> Iterator[Path]:
    for file in (folder / name for name in sorted(names)):
        if file.name == "SKILL.md" or _MEMORY_FILE.search(file.as_posix()):
            yield file
        elif file.suffix in (".json", ".jsonl") and (top or "mem" in file.name.lower()):
            yield from [file] if _looks_like_mem0(file) else []


def _looks_like_mem0(file: Path) -> bool:
    try:
        if not file.is_file():
            return False
        with file.open("rb") as stream:
            head = stream.read(8192).replace(b"\0", b"")
    except OSError:
        return False
    return bool(re.search(rb'"memory"\s*:\s*"|"memories"\s*:\s*\[', head)) and b'"id"' in head
