"""Reading watched memories as they change. Only files that changed are opened."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from difflib import SequenceMatcher
from functools import cached_property
from pathlib import Path

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy

from bridge.conf import WATCH_SECONDS
from bridge.own_memories import grounds
from bridge.own_memories.hosts import DAILY, NOTEBOOKS, is_one_entry
from bridge.own_memories.models import Watch
from bridge.targets.locks import notebooks_lock
from conversations.locations import ProjectRef, project_at
from conversations.projects import ensure_project
from features.memory_audit import formats, intake
from features.memory_audit.audits import claude_project
from features.memory_audit.models import EntryTombstone, MemorySource
from foundation.audit.actors import SYSTEM
from foundation.encryption.keys import ErasedError
from foundation.errors import InvalidError
from foundation.jobs.models import Job, Queue
from foundation.jobs.queue import job
from foundation.jobs.schedules import every
from foundation.people import directory
from foundation.people.agents import get_agent
from foundation.people.models import Person
from foundation.text.memory_entries import Contents, Note
from learning.review.drafts import Draft, Source
from learning.review.models import EVERYWHERE, Item, Scope

# An agent's word for it ranks below the person's own, and its diary below its memory.
CONFIDENCE, DAILY_CONFIDENCE = 0.6, 0.3
# How alike an entry must be to one that has gone, to be its rewording.
REWORDED = 0.6
_COMPARED_CHARS = 2000


@every(timedelta(seconds=WATCH_SECONDS()))
@job("notebooks.watch", gettext_lazy("Look for new entries in agents' own memories"))
def watch_all(run: Job) -> None:
    for watch in Watch.objects.filter(person__paused=False):
        with suppress(ErasedError):
            if _changed(watch):
                read.enqueue(watch.person_id)


@job("notebooks.read", gettext_lazy("Read what agents wrote down"), queue=Queue.EXTRACT)
def read(run: Job) -> None:
    if person := Person.objects.filter(pk=run.person_id).first():
        look(person, lambda: run.progress(0, 1))


def look(person: Person, alive: Callable[[], object] = lambda: None) -> None:
    """Read what has changed in all of a person's watched memories, here and now."""
    watches = Watch.objects.filter(person=person, person__paused=False)
    for watch in watches.all():
        for path in _changed(watch):
            alive()
            with notebooks_lock():
                if not watches.filter(pk=watch.pk).exists():
                    break
                was_there = (
                    watch.read_at is None and _written_at(path) <= watch.created_at.timestamp()
                )
                take_in(person, watch.host, path, held=was_there)
        else:
            watches.filter(pk=watch.pk).update(read_at=timezone.now())


def take_in(person: Person, host: str, path: Path, *, held: bool) -> None:
    """Bring what is known of one file up to date. Call this under ``notebooks_lock``."""
    source, stamp = intake.source_at(person, path), _stamp(path)
    if not stamp:
        if not source._state.adding:
            intake.remove(source=source, actor=SYSTEM)
        return
    if not Watch.objects.filter(person=person, host=host).exists():
        stamp = ""
    try:
        contents = formats.read_path(path, person.identifier, NOTEBOOKS[host].layout)
    except InvalidError as error:
        with transaction.atomic():
            directory.lock(person.pk)
            source.host, source.stamp, source.left_out = host, stamp, [str(error)]
            source.save()
        return
    erased = set(EntryTombstone.objects.filter(person=person).values_list("lookup", flat=True))
    contents.notes = [
        note for note in contents.notes if intake.lookup_of(person, note.text) not in erased
    ]
    writer = intake.Writer(host, stamp, _File(source, host, path, contents, held).amend)
    if intake.record(
        person=person, path=path, contents=contents, scope=EVERYWHERE, project="", writer=writer
    ):
        grounds.seek.enqueue(person.pk, conversation="")


class _File:
    def __init__(
        self, source: MemorySource, host: str, path: Path, contents: Contents, held: bool
    ) -> None:
        self._source, self._person, self._path = source, source.person, path
        self._notebook, self._contents, self._held = NOTEBOOKS[host], contents, held

    def amend(self, note: Note, draft: Draft) -> Draft | Item:
        place = project_at(Path(note.folder)) if note.folder else self._project
        scope = Scope(project_id=ensure_project(self._person, place).pk) if place else EVERYWHERE
        for item in self._served.get(intake.lookup_of(self._person, note.text), ()):
            # The agent has copied down what Signoff told it.
            if item.project_id in (None, scope.project_id):
                return item
        return replace(
            draft,
            scope=scope,
            agent_id=get_agent(self._notebook.host).pk,
            summary=self._notebook.wrote,
            confidence=DAILY_CONFIDENCE if self._path.match(DAILY) else CONFIDENCE,
            held=self._held,
            replaces=list(self._earlier_wordings(note)),
        )

    @cached_property
    def _project(self) -> ProjectRef | None:
        is_by_project = self._notebook.host == "claude-code"
        return claude_project(self._person, self._path.parts[-3]) if is_by_project else None

    @cached_property
    def _served(self) -> dict[str, list[Item]]:
        found: dict[str, list[Item]] = {}
        for item in Item.objects.filter(person=self._person).served():
            text = item.approved.text if item.approved else ""
            found.setdefault(intake.lookup_of(self._person, text), []).append(item)
        return found

    @cached_property
    def _gone(self) -> list[Item]:
        """The approved entries that the file no longer has."""
        present = {intake.lookup_of(self._person, note.text) for note in self._contents.notes}
        before = intake.items_of(self._source)
        gone = [item for lookup, item in before.items() if lookup not in present]
        # A rewording that still waits stands for the approved entry that it would replace.
        gone += [old for item in gone if not item.is_served for old in item.replaces.all()]
        return [item for item in gone if item.is_served and item.source == Source.MEMORY]

    def _earlier_wordings(self, note: Note) -> Iterator[Item]:
        is_whole = is_one_entry(self._contents.text, self._path)
        for item in self._gone:
            texts = (item.head.text[:_COMPARED_CHARS].split(), note.text[:_COMPARED_CHARS].split())
            if is_whole or SequenceMatcher(None, *texts).ratio() >= REWORDED:
                yield item


def _changed(watch: Watch) -> list[Path]:
    """The files that are new, have changed or are gone."""
    sources = MemorySource.objects.filter(person=watch.person_id, host=watch.host)
    known = {Path(source.path): source.stamp for source in sources}
    found: dict[Path, Path] = {}
    for pattern in NOTEBOOKS[watch.host].patterns:
        with suppress(OSError):
            for path in sorted(Path(watch.folder).glob(pattern)):
                # The diary of days before the consent is not read.
                if pattern != DAILY or _written_at(path) >= watch.created_at.timestamp() - 1:
                    found.setdefault(intake.resolved(path), path)
    changed = [path for real, path in found.items() if _stamp(path) != known.get(real, "")]
    return changed + [path for path in known.keys() - found.keys() if not _stamp(path)]


def _written_at(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:
        return 0


def _stamp(path: Path) -> str:
    """Empty for a file that is gone. A change of its permissions counts as a change."""
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        return f"error {error.errno}"
    return f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size}"


def catch_up(person: Person) -> None:
    if Watch.objects.filter(person=person).exists():
        read.enqueue(person.pk)
