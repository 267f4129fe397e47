"""OpenClaw's workspace: a document for each purpose, and any others that a person adds."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from bridge.targets.files.documents import Document, Total
from bridge.targets.files.textfile import text_at
from bridge.targets.host_settings import json_text
from bridge.targets.plan import PROSE, Earlier, Entry, Outcome, State, Step, Topic
from bridge.targets.purposes import best_purpose
from bridge.targets.types.base import absolute
from bridge.targets.types.hosts import Host, existing, own_file
from conversations.host_folders import openclaw_settings, openclaw_workspace
from foundation.errors import InvalidError
from foundation.paths import expanded
from foundation.text import limits

_ROUTES = {Topic.STYLE: "SOUL.md", Topic.FACTS: "MEMORY.md"}
_EVERYTHING_ELSE = "AGENTS.md"
_SEEDED = (_EVERYTHING_ELSE, "SOUL.md", "USER.md", "IDENTITY.md")
_READ_TOGETHER = (*_SEEDED, "MEMORY.md", "BOOTSTRAP.md")
_NOT_YET = "It waits for OpenClaw's first run, which a file of Signoff's would cut short."


class OpenClaw(Host):
    """``options["documents"]`` maps each extra document's path to its purpose."""

    name = "openclaw"
    label = "OpenClaw"
    dot_folder = ".openclaw"
    takes_as_location = "the path of its workspace"
    works_in_place = True
    accepts = frozenset({"documents"})

    @classmethod
    def workspace(cls, folder: Path | None = None) -> Path:
        """That of the OpenClaw which has this folder, by default the one in use."""
        other = None if folder == cls.home() else folder
        configured = ""
        with suppress(ValueError, LookupError, TypeError):
            text = text_at(other / "openclaw.json" if other else openclaw_settings())
            configured = os.fspath(json_text.load(text)["agents"]["defaults"]["workspace"])
        return other / "workspace" if other and not configured else openclaw_workspace(configured)

    @classmethod
    def loads(cls, folder: Path | None) -> list[Path]:
        return existing((folder or cls.workspace()) / name for name in _READ_TOGETHER)

    @classmethod
    def lists(cls, folder: Path | None) -> list[Path]:
        folders = (folder or cls.workspace(), cls.home(), Path.home() / ".agents")
        return [each / "skills" for each in folders]

    def prepare(self) -> None:
        super().prepare()
        if self.path == self.home() or self.path.name == self.dot_folder:
            self.location = str(self.workspace(self.path))
            super().prepare()
        given = self.options.get("documents", {})
        self.options["documents"] = dict(self._checked(*pair) for pair in given.items())

    def _checked(self, name: str, purpose: str) -> tuple[str, str]:
        path = absolute(str(self.path / expanded(name)))
        if not path.is_relative_to(self.path) or path.is_relative_to(self.skills()):
            raise InvalidError(f"Choose a file inside {self.path}, outside its skills folder.")
        if path.suffix.lower() != ".md":
            raise InvalidError(f"{name} is not a Markdown file. Give a name that ends in .md.")
        if not purpose.strip():
            raise InvalidError(f"Say what belongs in {name}, such as 'tools' or 'food and diet'.")
        return path.relative_to(self.path).as_posix(), purpose.strip()

    @property
    def _extra(self) -> dict[str, str]:
        return dict(self.options.get("documents", {}))

    @cached_property
    def _is_unseeded(self) -> bool:
        """OpenClaw gives its starting files only to a workspace that has none."""
        seeded = existing(self.path / name for name in _SEEDED)
        return not (seeded or self._has_memories) and self.path == self.workspace()

    @cached_property
    def _is_new(self) -> bool:
        """A memory, a skill or a changed SOUL.md would tell OpenClaw that its first run is over."""
        begun = own_file([self.path / "BOOTSTRAP.md"]) and not self._has_memories
        return bool(begun) or self._is_unseeded

    @property
    def _has_memories(self) -> bool:
        return any(os.path.exists(self.path / name) for name in ("MEMORY.md", "memory"))  # noqa: PTH110

    def plan(self, entries: Sequence[Entry], earlier: Mapping[str, Earlier]) -> list[Step]:
        waiting = {
            entry.item: Outcome(State.BLOCKED, _NOT_YET)
            for entry in entries
            if self._is_unseeded or (self._is_new and entry.topic is Topic.SKILLS)
        }
        ready = [entry for entry in entries if entry.item not in waiting]
        return [*super().plan(ready, earlier), Step("", waiting)]

    def watched(self) -> list[str]:
        return [str(self.path / name) for name in _READ_TOGETHER]

    def _document(self, name: str) -> Document:
        limit = limits.OPENCLAW_USER if name == "USER.md" else limits.OPENCLAW
        return Document(self.path / name, limit)

    def documents(self) -> list[Document]:
        standard = (_EVERYTHING_ELSE, *_ROUTES.values())
        return [self._document(name) for name in dict.fromkeys((*standard, *self._extra))]

    def document_for(self, entry: Entry) -> Document | None:
        if entry.topic not in PROSE:
            return None
        if self._is_new:
            return self._document(_EVERYTHING_ELSE)
        name = best_purpose(entry, self._extra)
        return self._document(name or _ROUTES.get(entry.topic, _EVERYTHING_ELSE))

    def skills(self) -> Path:
        return self.path / "skills"

    def total(self) -> Total:
        return Total(limits.OPENCLAW_WORKSPACE, tuple(self.path / name for name in _READ_TOGETHER))
