"""Importing files and folders, for the CLI, the browser and watched folders alike."""

import io
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from conversations import formats
from conversations.formats.conf import too_long
from conversations.models import Conversation
from conversations.store import Stored, store
from conversations.transcript import Problem, Transcript
from foundation.accounts.access import administers
from foundation.audit.actors import Actor
from foundation.audit.log import Action
from foundation.encryption import caches
from foundation.encryption.keys import ErasedError
from foundation.errors import InvalidError
from foundation.hooks import Hook
from foundation.ids import new_id
from foundation.people import directory
from foundation.people.agents import ensure_agent
from foundation.people.models import ME, Agent, Person

IMPORTED = Action("conversations.imported", gettext_lazy("Imported conversations"))

UNNAMED_AGENT = "default"
# Claude Code saves long tool output in the second, and some of that looks like a conversation.
PASSED_OVER = (".git", "tool-results")


@Hook
def imported(conversation: Conversation, run: str) -> None:
    """Inside the transaction, after ``stored``: the import ``run`` added turns to this."""


@Hook
def finished(run: str) -> None:
    """The import has stored all that it will."""


@dataclass
class Report:
    """Only what is new is counted, but for ``readable``."""

    conversations: int = 0
    typed_turns: int = 0
    tool_calls: int = 0
    tool_errors: int = 0
    readable: int = 0
    skipped: list[dict[str, Any]] = field(default_factory=list)
    new_agents: list[str] = field(default_factory=list)
    # Those that a member or a reviewer named. An admin decides whether they learn.
    idle_agents: list[str] = field(default_factory=list)

    def skip(self, problem: Problem) -> None:
        where = _("line %d: ") % problem.line if problem.line else ""
        self.skipped.append({**asdict(problem), "reason": where + problem.reason})


@dataclass
class Importer:
    """``person`` and ``agent`` override what files say; ``default_person`` fills in for silence.

    Those two people are the only ones whom an import can bring back: one is named on purpose, and
    the other is whoever imports. Nobody comes back who was forgotten after ``asked_at``.
    """

    actor: Actor
    person: str = ""
    agent: str = ""
    default_person: str = ME
    on_progress: Callable[[int], None] | None = None
    # Called inside the transaction that added turns to a conversation.
    on_added: Callable[[Conversation, int], None] | None = None
    id: str = field(default_factory=new_id)
    report: Report = field(default_factory=Report)
    people: dict[str, Person] = field(default_factory=dict)
    # Each person and project of which it read a conversation, new or not.
    places: set[tuple[str, str | None]] = field(default_factory=set)
    asked_at: datetime = field(default_factory=timezone.now)
    # In place of ``formats.read``.
    read: Callable[[BinaryIO, str], Iterator[Transcript | Problem]] | None = None
    _forgotten: set[str] = field(default_factory=set)
    _withheld: Counter[str] = field(default_factory=Counter)
    _agents: dict[str, Agent] = field(default_factory=dict)
    _bytes_read: int = 0

    def read_files(self, files: Iterable[Path | Problem]) -> None:
        for file in files:
            if isinstance(file, Problem):
                self.report.skip(file)
                continue
            try:
                with file.open("rb") as stream:
                    self.read_stream(stream, str(file))
            except OSError as error:
                self.report.skip(_unreadable(file, error))

    def read_stream(self, stream: BinaryIO, name: str) -> None:
        size = stream.seek(0, io.SEEK_END)
        stream.seek(0)
        for found in (self.read or formats.read)(stream, name):
            if isinstance(found, Problem):
                self.report.skip(found)
            else:
                self._add(found, name)
            if self.on_progress and not stream.closed:
                self.on_progress(self._bytes_read + stream.tell())
        if count := self._withheld.pop(name, 0):
            self.report.skip(_of_the_forgotten(name, count))
        self._bytes_read += size
        if self.on_progress:
            self.on_progress(self._bytes_read)

    def finish(self) -> Report:
        finished(self.id)
        IMPORTED.record(
            self.actor,
            person=next(iter(self.people.values())).pk if len(self.people) == 1 else "",
            conversations=self.report.conversations,
            typed_turns=self.report.typed_turns,
            skipped=len(self.report.skipped),
        )
        return self.report

    @cached_property
    def _by_admin(self) -> bool:
        return administers(self.actor)

    def _add(self, transcript: Transcript, name: str) -> None:
        identifier = self.person or transcript.person or self.default_person
        try:
            added = self._store(transcript, identifier)
        except InvalidError as error:
            self.report.skip(Problem(name, str(error)))
            return
        except (directory.ForgottenError, ErasedError):
            self._forgotten.add(identifier)
            if erased := self.people.pop(identifier, None):
                caches.drop(erased.pk)
            self._withheld[name] += 1
            return
        self._withheld[name] += added.withheld
        if added.shortened:
            self.report.skip(Problem(name, too_long()))
        if added.conversation:
            self.places.add((added.conversation.person_id, added.conversation.project_id))
        self.report.readable += 1
        self.report.conversations += added.created
        self.report.typed_turns += added.typed_turns
        self.report.tool_calls += added.tool_calls
        self.report.tool_errors += added.tool_errors

    def _store(self, transcript: Transcript, identifier: str) -> Stored:
        person = self._person(identifier)
        agent = self._agent(self.agent or transcript.agent or UNNAMED_AGENT)
        return store(
            transcript=transcript,
            person=person,
            agent=agent,
            by_hand=self.actor.is_person,
            by_others=not self._brings_back(identifier),
            from_elsewhere=self.actor.is_person and not self._by_admin,
            on_added=self._note_added,
        )

    def _note_added(self, conversation: Conversation, turns: int) -> None:
        imported(conversation, self.id)
        if self.on_added:
            self.on_added(conversation, turns)

    def _brings_back(self, identifier: str) -> bool:
        return self.actor.is_person and identifier == (self.person or self.default_person)

    def _person(self, identifier: str) -> Person:
        """Looked up once. An erasure after that is met when the person's lock is taken."""
        if identifier in self._forgotten:
            raise directory.ForgottenError
        if identifier not in self.people:
            person = (
                directory.start_again(
                    identifier=identifier, actor=self.actor, asked_at=self.asked_at
                )
                if self._brings_back(identifier)
                else directory.ensure_person(identifier)
            )
            if directory.forgotten_since(identifier, self.asked_at):
                raise directory.ForgottenError
            self.people[identifier] = person
        return self.people[identifier]

    def _agent(self, name: str) -> Agent:
        if name not in self._agents:
            agent, created = ensure_agent(name=name, actor=self.actor, learn=self._by_admin)
            self._agents[name] = agent
            if created:
                idle = self.actor.is_person and not self._by_admin
                (self.report.idle_agents if idle else self.report.new_agents).append(agent.name)
        return self._agents[name]


def files_under(paths: Iterable[Path]) -> Iterator[Path | Problem]:
    """The files, with folders opened out in name order."""
    for path in paths:
        if not path.is_dir():
            yield path
            continue
        errors: list[OSError] = []
        found = False
        for folder, folders, names in os.walk(path, onerror=errors.append):
            folders[:] = sorted(name for name in folders if name not in PASSED_OVER)
            for file in (Path(folder, name) for name in sorted(names)):
                found = True
                yield file if file.is_file() else Problem(str(file), _("It is not a regular file."))
        yield from (_unreadable(Path(error.filename), error) for error in errors)
        if not found and not errors:
            yield Problem(str(path), _("The folder holds no files."))


def size_of(files: Iterable[Path | Problem]) -> int:
    return sum(file.stat().st_size for file in files if isinstance(file, Path) and file.is_file())


def _of_the_forgotten(name: str, count: int) -> Problem:
    """The report outlives the import, so it names nobody."""
    reason = ngettext(
        "%d conversation is of a person who asked to be forgotten, or was erased. To bring it "
        "back, they import it themselves, or are named in `signoff import --person`.",
        "%d conversations are of people who asked to be forgotten, or were erased. To bring them "
        "back, they import them themselves, or are named in `signoff import --person`.",
        count,
    )
    return Problem(name, reason % count)


def _unreadable(path: Path, error: OSError) -> Problem:
    return Problem(str(path), _("It can't be read: %s.") % (error.strerror or error))
