"""Where each agent host reads instructions and skills, and how much of them.

Most hosts load only the first of several files that exists. So Signoff writes to the one that is
loaded already, or to one that hides nothing.
"""

import os
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import ClassVar

from bridge.targets.files import block, hermes_scan
from bridge.targets.files.block import Layout
from bridge.targets.files.bullets import tag_of
from bridge.targets.files.documents import Document, Total
from bridge.targets.files.git_exclude import exclude
from bridge.targets.files.skillfolders import folders_of
from bridge.targets.files.textfile import explained, resolved, text_at
from bridge.targets.host_settings import json_text
from bridge.targets.plan import PROSE, Earlier, Entry, Step, Topic
from bridge.targets.types.base import Files, absolute
from conversations.host_folders import home_of
from foundation.text import limits

_HERMES_FILES = (".hermes.md", "HERMES.md", "AGENTS.md", "CLAUDE.md", ".cursorrules")


def existing(paths: Iterable[Path]) -> list[Path]:
    return [path for path in paths if os.path.isfile(path)]  # noqa: PTH113 (is_file can raise)


def own_file(paths: Iterable[Path]) -> Path | None:
    """The first that exists and is not just Signoff's blocks."""
    texts = ((path, text_at(path)) for path in existing(paths))
    return next((path for path, text in texts if not text or block.outside(text).strip()), None)


def up_to_root(folder: Path) -> list[Path]:
    """The folder and those above it in its repository, the nearest first."""
    folders = [folder, *folder.parents]
    tops = (n for n, each in enumerate(folders) if os.path.exists(each / ".git"))  # noqa: PTH110
    return folders[: next(tops, 0) + 1]


class Host(Files):
    """The location is the host's own folder or, for a project's target, the project's root.

    A target with ``options["private"]`` was added by a connection, and writes only to files that
    are Signoff's alone. What those can't hold, the host's hooks tell it.
    """

    takes_as_location = "the host's own folder, or a project's root"
    dot_folder: ClassVar[str]
    #: The agent works in the target's folder, so what it learns belongs to that folder's project.
    works_in_place: ClassVar[bool] = False

    @classmethod
    def home(cls) -> Path:
        return home_of(cls.name)

    @classmethod
    def loads(cls, folder: Path | None) -> list[Path]:
        """The files that the host loads when it starts in this folder, or in any folder."""
        return existing(document.path for document in cls("", str(cls.home())).documents())

    @classmethod
    def lists(cls, folder: Path | None) -> list[Path]:
        """Likewise, the folders whose skills it lists."""
        targets = [cls("", str(cls.home()))]
        targets += [cls("", str(each), in_project=True) for each in _folders(folder)]
        return [skills for target in targets if (skills := target.skills())]

    @property
    def private(self) -> bool:
        return bool(self.options.get("private"))

    def prepare(self) -> None:
        path = absolute(self.location)
        if not self.in_project and path == Path.home():
            self.location = str(self.home())
        elif not self.in_project and os.path.isdir(path / self.dot_folder):  # noqa: PTH112
            self.location = str(path / self.dot_folder)
        super().prepare()

    def skills(self) -> Path | None:
        return self.path / self.dot_folder / "skills" if self.in_project else self.path / "skills"

    def takes(self, entry: Entry) -> bool:
        """A repository that was deleted or moved is not made again."""
        return super().takes(entry) and (not self.private or os.path.isdir(self.path))  # noqa: PTH112

    def plan(self, entries: Sequence[Entry], earlier: Mapping[str, Earlier]) -> list[Step]:
        last = Step(str(self.path / ".git"), write=self._keep_out_of_git)
        return [*super().plan(entries, earlier), last]

    def purge(self, places: Mapping[str, str]) -> None:
        super().purge(places)
        self._keep_out_of_git()

    def _keep_out_of_git(self) -> None:
        if not self.in_project or self.works_in_place:
            return
        paths = [
            document.path
            for document in self.documents()
            if block.find(text := text_at(document.path), tag_of(self.id))
            and block.outside(text) in ("", document.preamble)
        ]
        paths += folders_of(target=self.id, root=root) if (root := self.skills()) else []
        with explained("read", self.path):
            exclude(tag=tag_of(self.id), root=self.path, paths=paths, made=self.made)

    def _shared(self, path: Path, limit: limits.Limit | None = None) -> list[Document]:
        """A project's file that the team and other hosts read too."""
        if self.private:
            return []
        by_hermes = isinstance(self, Hermes) or os.path.isdir(Hermes.home())  # noqa: PTH112
        if by_hermes and path.name in _HERMES_FILES:
            return [Document(path, limit, visible_only=True, objection=hermes_scan.in_instructions)]
        return [Document(path, limit)]


def _folders(folder: Path | None) -> list[Path]:
    return up_to_root(folder) if folder else []


class ClaudeCode(Host):
    name = "claude-code"
    label = "Claude Code"
    dot_folder = ".claude"

    @classmethod
    def loads(cls, folder: Path | None) -> list[Path]:
        above = [folder, *folder.parents] if folder else []
        folders = [cls.home() / "rules", *(each / ".claude" / "rules" for each in above)]
        rules = [path for each in folders for path in each.rglob("*.md")]
        return [*super().loads(folder), *cls._instructions(above), *rules]

    def documents(self) -> list[Document]:
        if not self.in_project:
            return [Document(self.path / "CLAUDE.md", limits.CLAUDE_CODE)]
        # With a CLAUDE.md or a CLAUDE.local.md, Claude Code no longer reads AGENTS.md.
        path = self.path / ".claude" / "rules" / "signoff.md"
        loaded = self._instructions([self.path, *self.path.parents])
        # Version 0.1.0 wrote this target's own block to CLAUDE.local.md.
        beside = tuple(each for each in loaded if each.name != "CLAUDE.local.md")
        return [Document(path, limits.CLAUDE_CODE, beside=beside)]

    def watched(self) -> list[str]:
        return [str(self.path / name) for name in ("AGENTS.md", "CLAUDE.md") if self.in_project]

    @classmethod
    def _instructions(cls, folders: list[Path]) -> list[Path]:
        names = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md")
        found = existing(each / name for each in folders for name in names)
        found = [path for path in found if resolved(path) != resolved(cls.home() / "CLAUDE.md")]
        return found or existing(each / "AGENTS.md" for each in folders)


class Codex(Host):
    name = "codex"
    label = "Codex"
    dot_folder = ".codex"

    @classmethod
    def loads(cls, folder: Path | None) -> list[Path]:
        found = (existing(cls._candidates(each))[:1] for each in _folders(folder))
        return [*super().loads(folder), *(path for paths in found for path in paths)]

    def documents(self) -> list[Document]:
        override, usual, *_fallbacks = candidates = self._candidates(self.path)
        if not self.in_project:
            return [Document(override if existing([override]) else usual)]
        # A new AGENTS.md would hide these from Hermes and OpenCode. Only Codex reads an override.
        hides = own_file(self.path / name for name in ("CLAUDE.md", ".cursorrules"))
        return self._shared(own_file(candidates) or (override if hides else usual), limits.CODEX)

    def total(self) -> Total | None:
        """The global file does not count."""
        if not self.in_project or self.private:
            return None
        above = (existing(self._candidates(each))[:1] for each in up_to_root(self.path)[1:])
        return Total(limits.CODEX, (self.documents()[0].path, *(p for ps in above for p in ps)))

    def skills(self) -> Path:
        if self.in_project:
            return self.path / ".agents" / "skills"
        if self.path.name == self.dot_folder:
            return self.path.parent / ".agents" / "skills"
        return self.path / "skills"

    def watched(self) -> list[str]:
        return [str(path) for path in (*self._candidates(self.path), self.path / "CLAUDE.md")]

    @classmethod
    def _candidates(cls, folder: Path) -> list[Path]:
        names = ["AGENTS.override.md", "AGENTS.md"]
        with suppress(ValueError, LookupError, TypeError):
            settings = tomllib.loads(text_at(cls.home() / "config.toml"))
            names += [Path(name).name for name in settings["project_doc_fallback_filenames"]]
        return [folder / name for name in names]


class GeminiCli(Host):
    name = "gemini-cli"
    label = "Gemini CLI"
    dot_folder = ".gemini"

    @classmethod
    def loads(cls, folder: Path | None) -> list[Path]:
        folders = [cls.home(), *_folders(folder)]
        return existing(each / name for each in folders for name in cls._names())

    def documents(self) -> list[Document]:
        paths = [self.path / name for name in self._names()]
        return self._shared(own_file(paths) or paths[0])

    @classmethod
    def _names(cls) -> list[str]:
        with suppress(ValueError, LookupError, TypeError):
            given = json_text.load(text_at(cls.home() / "settings.json"))["context"]["fileName"]
            names = [given] if isinstance(given, str) else given
            return [Path(name).name for name in names] or ["GEMINI.md"]
        return ["GEMINI.md"]


class Cursor(Host):
    name = "cursor"
    label = "Cursor"
    dot_folder = ".cursor"

    @classmethod
    def loads(cls, folder: Path | None) -> list[Path]:
        """Cursor documents rule files for projects only."""
        return existing(each / ".cursor/rules/signoff.mdc" for each in _folders(folder))

    @property
    def _folder(self) -> Path:
        return self.path if self.path.name == self.dot_folder else self.path / self.dot_folder

    def documents(self) -> list[Document]:
        preamble = "---\ndescription: Approved in Signoff\nalwaysApply: true\n---\n"
        return [Document(self._folder / "rules" / "signoff.mdc", limits.CURSOR, preamble=preamble)]

    def skills(self) -> Path:
        return self._folder / "skills"


class Hermes(Host):
    name = "hermes"
    label = "Hermes"
    dot_folder = ".hermes"

    @classmethod
    def loads(cls, folder: Path | None) -> list[Path]:
        return super().loads(folder) + (existing(cls._candidates(folder))[:1] if folder else [])

    def documents(self) -> list[Document]:
        if self.in_project:
            path = own_file(self._candidates(self.path)) or self.path / "AGENTS.md"
            return self._shared(path, limits.HERMES)
        sizes = {"USER.md": limits.HERMES_USER, "MEMORY.md": limits.HERMES_MEMORY}
        return [
            Document(
                self.path / "memories" / name,
                limit,
                Layout.SECTIONS,
                visible_only=True,
                objection=hermes_scan.in_memory,
            )
            for name, limit in sizes.items()
        ]

    def document_for(self, entry: Entry) -> Document | None:
        if entry.topic not in PROSE or not (documents := self.documents()):
            return None
        return documents[0 if entry.topic in (Topic.FACTS, Topic.STYLE) else -1]

    def skills(self) -> Path | None:
        return None if self.in_project else self.path / "skills"

    def watched(self) -> list[str]:
        return list(map(str, self._candidates(self.path))) if self.in_project else []

    @staticmethod
    def _candidates(folder: Path) -> list[Path]:
        return [folder / name for name in _HERMES_FILES]


class OpenCode(Host):
    name = "opencode"
    label = "OpenCode"
    dot_folder = ".opencode"

    @classmethod
    def loads(cls, folder: Path | None) -> list[Path]:
        names = ("AGENTS.md", "CLAUDE.md")
        found = (existing(each / name for each in _folders(folder)) for name in names)
        return existing(cls._global(cls.home()))[:1] + next(filter(None, found), [])

    @classmethod
    def lists(cls, folder: Path | None) -> list[Path]:
        folders = [Path.home(), *_folders(folder)]
        names = (".claude", ".agents", cls.dot_folder)
        others = [each / name / "skills" for each in folders for name in names]
        return super().lists(folder) + others

    def skills(self) -> Path:
        """OpenCode installs packages in any ``.opencode`` folder, and they would stay behind."""
        return self.path / ".agents" / "skills" if self.in_project else self.path / "skills"

    def takes(self, entry: Entry) -> bool:
        """Other hosts list that folder too, so a skill for this one alone is left to its hook."""
        is_shared = self.in_project and entry.topic is Topic.SKILLS
        return super().takes(entry) and not (is_shared and entry.for_one_agent)

    def documents(self) -> list[Document]:
        if self.in_project:
            paths = [self.path / "AGENTS.md", self.path / "CLAUDE.md"]
            return self._shared(own_file(paths) or paths[0])
        path = own_file(paths := self._global(self.path)) or paths[0]
        return [Document(path, borrowed=path != paths[0])]

    def watched(self) -> list[str]:
        paths = [self.path / "AGENTS.md", self.path / "CLAUDE.md"]
        return list(map(str, paths if self.in_project else self._global(self.path)))

    @classmethod
    def _global(cls, folder: Path) -> list[Path]:
        """With no file of its own, OpenCode loads Claude Code's."""
        ignores = any(map(os.environ.get, _WITHOUT_CLAUDE_CODE)) or folder != cls.home()
        return [folder / "AGENTS.md", *([] if ignores else [Path.home() / ".claude" / "CLAUDE.md"])]


_WITHOUT_CLAUDE_CODE = ("OPENCODE_DISABLE_CLAUDE_CODE", "OPENCODE_DISABLE_CLAUDE_CODE_PROMPT")
