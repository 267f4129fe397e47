"""Which project a folder or a conversation belongs to.

A project is known by its git remote, else by its repository root with worktrees folded in, else
by its folder's name. A history often comes from another machine, or from a worktree that has since
been removed, so the usual layouts of worktrees are also recognised from the path alone.
"""

import glob
import hashlib
import os
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from conversations import host_folders
from conversations.transcript import Transcript

# Each captures the main checkout's path, or at least a path that ends in its name.
_WORKTREE_LAYOUTS = tuple(
    re.compile(pattern)
    for pattern in (
        r"(.*/\.codex/worktrees/[^/]+/[^/]+)",
        r"(.*/(?:\.cursor/worktrees|\.windsurf/worktrees|conductor/workspaces)/[^/]+)/",
        r"((?:/Users/[^/]+|/home/[^/]+|/root|\w:/Users/[^/]+)/\.?(?:\w+-)?worktrees/[^/]+)",
        r"(.+?)/(?:\.[\w-]+/worktrees|\.worktrees?|\.trees|\.wt|\.conductor)/[^/]",
        r"(.+?[^/])[._-]+worktrees/[^/]",
        r"(.+?)/worktrees/[^/]",
    )
)
_REMOTE = re.compile(r"(?:[a-z][\w+.-]*://)?(?:[^/]*@)?([^/:@]{2,})(?::\d+(?=/))?[:/]+(.+)")
_REMOTE_SECTION = re.compile(r'^\s*\[remote "([^"]+)"\][^\[]*?^\s*url\s*=\s*(\S+)', re.MULTILINE)
_HOME = re.compile(r"/Users/[^/]+|/home/[^/]+|/root|\w:/Users/[^/]+")
_MAX_PATH = 4096

BIRTHMARK = "born:"

# Each agent's files, under its own folder.
_HISTORIES = {
    "claude-code": ("projects/**/*.jsonl",),
    "codex": ("sessions/**/rollout-*", "archived_sessions/rollout-*"),
    "gemini-cli": ("tmp/*/chats/**/*.json", "tmp/*/chats/**/*.jsonl"),
    "hermes": ("state.db", "sessions/session_*.json"),
    "openclaw": ("agents/*/agent/openclaw-agent.sqlite", "agents/*/sessions/*.jsonl*"),
    "pi": ("sessions/**/*.jsonl",),
}


@dataclass(frozen=True, slots=True)
class ProjectRef:
    """``aliases`` are the keys that the same place gets when less is known about it."""

    key: str
    name: str
    aliases: tuple[str, ...] = field(default=(), compare=False)


@dataclass(frozen=True, slots=True)
class History:
    """Where an agent keeps its conversations: ``folder.glob(pattern)`` for each pattern."""

    folder: Path
    patterns: tuple[str, ...]


def history_of(host: str) -> History | None:
    """None for an agent whose history can't be read where it lies."""
    if host == "opencode":
        database = host_folders.opencode_database()
        # A build from another release channel has a database of its own.
        return History(database.parent, (glob.escape(database.name), "opencode-*.db"))
    return History(host_folders.home_of(host), _HISTORIES[host]) if host in _HISTORIES else None


def project_of(transcript: Transcript) -> ProjectRef | None:
    if transcript.project.strip():
        return project_named(transcript.project)
    folder = _slashed(transcript.cwd)
    local = _with_hash(_project_in(folder), transcript.cwd) if folder else None
    return _by_remote(transcript.git_remote, local) or local


def visits(transcript: Transcript, *, on_this_machine: bool = True) -> dict[str, ProjectRef]:
    """Those of its turns' folders that are in another project than the one where it began."""
    start = _slashed(transcript.cwd)
    folders = [each for each in dict.fromkeys(turn.cwd for turn in transcript.turns) if each]
    if transcript.project.strip() or not start or folders in ([], [transcript.cwd]):
        return {}
    found: dict[str, ProjectRef] = {}
    own = _repository_of(start) if on_this_machine else None
    roots: list[str] = []
    for folder in folders:
        path = _slashed(folder)
        if on_this_machine and (repository := _repository_of(path)):
            if repository != own:
                found[folder] = repository
        elif _is_in_home(_folded(path), start) and not (on_this_machine and _is_here(path)):
            # On another machine, a folder beside a project is as likely to be its worktree.
            # So only one that was entered from home counts, and it holds its subfolders.
            roots.append(_folded(path))
            root = next(each for each in roots if f"{roots[-1]}/".startswith(f"{each}/"))
            found[folder] = _named_after(root)
    return found


def is_waypoint(folder: str, *, on_this_machine: bool = True) -> bool:
    """A folder that holds projects, and is none: a home, or one here that is in no repository."""
    path = _slashed(folder)
    if on_this_machine and _is_here(path):
        return _repository_of(path) is None
    return bool(_HOME.fullmatch(path))


def project_at(folder: Path) -> ProjectRef:
    path = str(folder) if re.match(r"\w:[\\/]", str(folder)) else _absolute(folder)
    return _with_hash(_project_in(_slashed(path) or "/"), path)


def project_named(name: str) -> ProjectRef:
    return ProjectRef(f"name:{name.strip().casefold()}", name.strip())


def name_for_folder_hash(sha256: str) -> str:
    """Gemini CLI records only a hash of its folder, which still tells one project from another."""
    return f"folder-{sha256[:12]}" if re.fullmatch(r"[0-9a-f]{64}", sha256) else ""


def _with_hash(place: ProjectRef, path: str) -> ProjectRef:
    hashed = name_for_folder_hash(hashlib.sha256(path.encode(errors="replace")).hexdigest())
    return replace(place, aliases=(*place.aliases, project_named(hashed).key))


def _is_in_home(path: str, start: str) -> bool:
    return bool(_HOME.fullmatch(start)) and path.startswith(f"{start}/") and "/." not in path


def _is_here(path: str) -> bool:
    # A path from someone's file must not make Windows call on a network share.
    return not path.startswith("//") and Path(path).is_absolute() and os.path.isdir(path)  # noqa: PTH112


def _absolute(folder: Path) -> str:
    try:
        return str(folder.expanduser().resolve())
    except (OSError, ValueError, RuntimeError):
        return str(folder)


def _slashed(path: str) -> str:
    return path.strip()[:_MAX_PATH].replace("\\", "/").rstrip("/")


def _project_in(folder: str) -> ProjectRef:
    return _repository_of(folder) or _named_after(_folded(folder))


def _folded(folder: str) -> str:
    matches = (layout.match(folder) for layout in _WORKTREE_LAYOUTS)
    return next((match[1] for match in matches if match), folder)


def _named_after(folder: str) -> ProjectRef:
    return project_named(folder.rpartition("/")[2] or folder)


def _repository_of(folder: str) -> ProjectRef | None:
    found = _repository(folder) or _repository(_folded(folder))
    if found is None:
        return None
    root, git = found
    named = project_named(root.name.removesuffix(".git") or str(root))
    local = ProjectRef(f"root:{root.as_posix()}", named.name, (*_birthmark(git), named.key))
    remotes = dict(reversed(_REMOTE_SECTION.findall(_text(git / "config"))))
    url = remotes.get("origin") or next(reversed(remotes.values()), "")
    return _by_remote(url, local) or local


def _birthmark(git: Path) -> tuple[str, ...]:
    """Git writes this file once. A move keeps its number and its time, and a copy does not."""
    try:
        status = (git / "description").stat()
    except OSError:
        return ()
    return (f"{BIRTHMARK}{status.st_ino}-{status.st_mtime_ns}",)


def _by_remote(url: str, local: ProjectRef | None) -> ProjectRef | None:
    """SSH and HTTPS addresses of one repository agree, and credentials in them are dropped."""
    found = _REMOTE.fullmatch(url.strip()[:_MAX_PATH].strip('"'))
    if not found or found[1] in ("file", ".."):
        return None
    path = found[2].strip("/").removesuffix(".git")
    key, named = f"remote:{found[1]}/{path}".casefold(), project_named(path.rpartition("/")[2])
    weaker = (local.key, *local.aliases) if local else ()
    aliases = tuple(alias for alias in dict.fromkeys((*weaker, named.key)) if alias != key)
    return ProjectRef(key, named.name, aliases)


def _repository(folder: str) -> tuple[Path, Path] | None:
    """The main checkout that holds a folder on this machine, and its git folder."""
    # A path from someone's file must not make Windows call on a network share.
    if folder.startswith("//") or not Path(folder).is_absolute():
        return None
    try:
        start = Path(folder).resolve()
        for place in (start, *start.parents):
            # A home folder that is kept in git is not the project of everything under it.
            if place != start and place in (Path.home(), Path(place.anchor)):
                return None
            if (place / ".git").exists():
                return _main_checkout(place)
    except (OSError, ValueError, RuntimeError):
        pass
    return None


def _main_checkout(place: Path) -> tuple[Path, Path]:
    git = place / ".git"
    if pointer := _text(git).partition("gitdir:")[2].strip():
        git = (place / pointer).resolve()
        if git.parent.name == "worktrees":
            git = git.parent.parent
            place = git.parent if git.name.startswith(".") else git
    return place, git


def _text(file: Path) -> str:
    if not os.path.isfile(file) or not os.access(file, os.R_OK):  # noqa: PTH113
        return ""
    with file.open(encoding="utf-8", errors="replace") as stream:
        return stream.read(1_000_000)
