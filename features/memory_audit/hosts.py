"""Which agent reads a memory file, how much of it, and whether it applies to one project."""

import re
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from conversations.host_folders import home_of
from foundation.text import limits, markdown
from foundation.text.limits import Limit, Unit

_WORKSPACE_FILES = ("agents.md", "soul.md", "user.md", "memory.md", "tools.md", "identity.md")
_HOSTS = ("claude-code", "codex", "gemini-cli", "cursor", "openclaw", "hermes", "opencode")


def measured(limit: Limit, size: int) -> dict[str, object]:
    """As the report keeps it."""
    return asdict(limit) | {"limit": limit.size, "size": size}


def size_of(text: str, limit: Limit) -> int:
    is_unended = limit.unit is Unit.LINES and not text.endswith(("\n", "\r"))
    return limit.unit.measure(text) + is_unended


def limit_of(path: Path, text: str) -> Limit | None:
    name, place = path.name.lower(), path.as_posix()
    in_sections = markdown.has_sections(text)
    if path.parent.name.startswith("memories") and ".codex" in path.parts:
        return None
    if name in ("memory.md", "user.md") and (in_sections or re.search(r"hermes|/memories/", place)):
        return limits.HERMES_MEMORY if name == "memory.md" else limits.HERMES_USER
    if name == "memory.md" and "/.claude/" in place:
        return limits.CLAUDE_CODE_MEMORY
    if name in ("claude.md", "claude.local.md") or "/.claude/rules/" in place:
        return limits.CLAUDE_CODE
    if name.startswith("agents.") and not _in_workspace(path):
        return limits.CODEX
    if name in _WORKSPACE_FILES:
        return limits.OPENCLAW_USER if name == "user.md" else limits.OPENCLAW
    if name.endswith(".mdc") or name == ".cursorrules":
        return limits.CURSOR
    return None


def is_user_level(path: Path) -> bool:
    """Such folders are often kept in git, which does not make them a project."""
    in_home = any(map(path.is_relative_to, (*map(home_of, _HOSTS), Path.home() / ".agents")))
    return in_home or path.name.lower() in ("user.md", "soul.md") or _in_workspace(path)


def claude_project_folder(path: Path) -> str:
    """Claude Code keeps its notes on a project under that project's path, spelled with hyphens."""
    found = re.search(r"/\.claude/projects/([^/]+)/memory/", path.as_posix())
    return found[1] if found else ""


def hyphenated(folder: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", folder)


def folder_spelled(spelled: str) -> Path | None:
    """The folder on this computer whose path is so spelled. Only folders on the way are listed."""
    waiting = [Path(Path.home().anchor)]
    while waiting:
        folder = waiting.pop()
        if hyphenated(str(folder)) == spelled:
            return folder
        with suppress(OSError):
            waiting += [
                each
                for each in sorted(folder.iterdir(), reverse=True)
                if f"{spelled}-".startswith(f"{hyphenated(str(each))}-") and each.is_dir()
            ]
    return None


def _in_workspace(path: Path) -> bool:
    return ".openclaw" in path.parts or (path.is_absolute() and path.with_name("SOUL.md").exists())
