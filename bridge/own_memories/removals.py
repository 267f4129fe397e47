"""Taking an unwanted entry out of a host's own memory, and putting it back.

This is the one write outside Signoff's own blocks. A person asks for it, one entry at a time.
"""

import json
import stat
from collections import Counter
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from bridge.own_memories import cuts
from bridge.own_memories.hosts import INDEX, NOTEBOOKS, POINTER, is_one_entry
from bridge.own_memories.models import Removal
from bridge.own_memories.watcher import take_in
from bridge.targets.files.textfile import TextFile, explained
from bridge.targets.locks import files_lock, notebooks_lock
from bridge.targets.plan import DeliveryError
from features.memory_audit import formats, intake
from features.memory_audit.models import MemoryEntry
from foundation.audit.actors import SYSTEM, Actor
from foundation.audit.log import Action
from foundation.errors import ConflictError, ForbiddenError
from foundation.jobs.models import Job
from foundation.jobs.queue import job
from foundation.people.directory import lock
from foundation.people.models import Person
from foundation.text.memory_entries import Note
from learning.review.drafts import Source
from learning.review.models import Change, Item
from learning.review.states import ENDED

TAKEN_OUT = Action("memory.taken_out", gettext_lazy("Took an entry out of an agent's own memory"))
PUT_BACK = Action("memory.put_back", gettext_lazy("Put an entry back in an agent's own memory"))

# Turned down, or approved in other words or for another place than the agent has it.
_UNWANTED = (Q(state__in=ENDED) & ~Q(state_reason="merged")) | Q(
    source=Source.MEMORY, approved__number__gt=1
)


@dataclass(frozen=True)
class _Edit:
    """With no ``left``, the whole file goes."""

    file: TextFile
    left: str | None
    cut: cuts.Cut

    def write(self) -> None:
        if self.left is None:
            self.file.delete(set())
        else:
            self.file.replace(self.left, set())

    def record(self) -> dict[str, Any]:
        with explained("read", self.file.path):
            mode = stat.S_IMODE(self.file.path.stat().st_mode)
        return {
            "path": str(self.file.path),
            "whole": self.left is None,
            "file": {"mark": self.file.mark.hex(), "encoding": self.file.encoding, "mode": mode},
            # Escaped, since bytes of a legacy encoding are not text that can be stored.
            "cut": json.dumps(asdict(self.cut)),
        }


def unwanted(person_id: str) -> QuerySet[MemoryEntry]:
    """The entries that an agent goes on reading, though the person has decided otherwise."""
    items = Item.objects.filter(_UNWANTED, person=person_id)
    entries = MemoryEntry.objects.filter(item__in=items).exclude(source__host="")
    return entries.select_related("source", "item__head").order_by("-item__state_since", "position")


def take_out(*, item: Item, actor: Actor) -> list[Removal]:
    """Out of every memory file that has it."""
    _check(actor)
    with notebooks_lock():
        entries = list(unwanted(item.person_id).filter(item=item))
        if not entries:
            raise ConflictError(
                _("Only an entry that you have turned down, and that its file has, is taken out.")
            )
        places = {(entry.source.host, Path(entry.source.path), entry.lookup) for entry in entries}
        return [
            removal
            for host, path, lookup in sorted(places)
            for removal in _take_out_of(item, host, path, lookup, actor)
        ]


def put_back(*, item: Item, actor: Actor) -> list[Removal]:
    _check(actor)
    if restored := _put_back(item, actor):
        return restored
    raise ConflictError(_("This entry has not been taken out of any file."))


def _check(actor: Actor) -> None:
    if not actor.is_person:
        raise ForbiddenError(_("Only a person can change an agent's own memory."))


def _take_out_of(item: Item, host: str, path: Path, lookup: str, actor: Actor) -> list[Removal]:
    person, removals = item.person, []
    while edits := _plan(person, host, TextFile.read(path), lookup):
        # Noted before it is cut, so that a crash can't lose it.
        with transaction.atomic():
            lock(person.pk)
            if not unwanted(person.pk).filter(item=item).exists():
                raise ConflictError(_("The decision about this entry has changed meanwhile."))
            removal = Removal.objects.create(
                person=person,
                item=item,
                host=host,
                path=str(path),
                lookup=lookup,
                cuts=[edit.record() for edit in edits],
            )
        with files_lock():
            for done, edit in enumerate(edits):
                try:
                    edit.write()
                except DeliveryError:
                    _restore(removal.cuts[:done])
                    removal.delete()
                    raise
        TAKEN_OUT.record(actor, person=person.pk, item=item.pk)
        removals.append(removal)
    take_in(person, host, path, held=False)
    if not removals:
        raise ConflictError(_("%s no longer has this entry, so nothing was changed.") % path)
    return removals


def _plan(person: Person, host: str, file: TextFile, lookup: str) -> list[_Edit]:
    """For the entry's first copy in the file as it is now."""
    notes = _notes(host, file, file.text)
    note = next((each for each in notes if intake.lookup_of(person, each.text) == lookup), None)
    if note is None:
        return []
    left, cut = cuts.cut(file.text, note.line, note.last_line, in_sections=host == "hermes")
    is_whole = host == "claude-code" and is_one_entry(file.text.replace("\r\n", "\n"), file.path)
    others = Counter(each.text for each in notes if each is not note)
    if "signoff:" in cut.text or others != Counter(each.text for each in _notes(host, file, left)):
        raise ConflictError(
            _("Taking it out would change the entries around it. Edit %(path)s at line %(line)d.")
            % {"path": file.path, "line": note.line}
        )
    return (
        [*_pointer_to(file.path), _Edit(file, None, cut)] if is_whole else [_Edit(file, left, cut)]
    )


def _pointer_to(path: Path) -> list[_Edit]:
    index = TextFile.read(path.with_name(INDEX))
    for found in POINTER.finditer(index.text):
        if found[1] == path.name:
            line = index.text.count("\n", 0, found.start()) + 1
            return [_Edit(index, *cuts.cut(index.text, line, line))]
    return []


def _notes(host: str, file: TextFile, text: str) -> list[Note]:
    """As the watch would read the file, if it held this text."""
    return formats.read_bytes(file.encoded(text), file.path, "", NOTEBOOKS[host].layout).notes


def _put_back(item: Item, actor: Actor) -> list[Removal]:
    person = item.person
    with notebooks_lock():
        removals = list(Removal.objects.filter(item=item).order_by("-created_at"))
        files = {Path(removal.path): removal for removal in removals}
        # The agent may have written it again by itself.
        written = {
            path
            for path, removal in files.items()
            for file in [TextFile.read(path)]
            for note in _notes(removal.host, file, file.text)
            if intake.lookup_of(person, note.text) == removal.lookup
        }
        for removal in removals:
            path = Path(removal.path)
            with files_lock(), transaction.atomic():
                lock(person.pk)
                if not Removal.objects.filter(pk=removal.pk).delete()[0]:
                    continue
                if path not in written:
                    _restore(removal.cuts)
                _link(removal)
                PUT_BACK.record(actor, person=person.pk, item=item.pk)
        for path, removal in files.items():
            take_in(person, removal.host, path, held=False)
    return removals


def _restore(records: list[dict[str, Any]]) -> None:
    for record in reversed(records):
        file, cut = TextFile.read(Path(record["path"])), cuts.Cut(**json.loads(record["cut"]))
        if file.exists and record["whole"]:
            raise ConflictError(
                _("The agent has written a new %s, which is left as it is. Move it, then retry.")
                % file.path
            )
        if not file.exists:
            mark, encoding = bytes.fromhex(record["file"]["mark"]), record["file"]["encoding"]
            file = replace(file, mark=mark, encoding=encoding)
        elif POINTER.fullmatch(cut.text.strip()) and cut.text.strip() in file.text:
            continue
        file.replace(cuts.put_back(file.text, cut), set(), private=True)
        if not file.exists:
            with explained("write", file.path):
                file.path.chmod(record["file"]["mode"])


def _link(removal: Removal) -> None:
    """So that the entry is known as its item's, whatever that says by now."""
    source = intake.source_at(removal.person, Path(removal.path))
    source.host = removal.host
    source.save()
    MemoryEntry.objects.create(
        person=removal.person, source=source, item=removal.item, lookup=removal.lookup, position=0
    )


@job("notebooks.put_back", gettext_lazy("Put an entry back in an agent's own memory"))
def _after_undo(run: Job, *, item: str) -> None:
    if found := Item.objects.filter(pk=item).exclude(_UNWANTED).first():
        _put_back(found, SYSTEM)


def follow_undo(change: Change, item: Item) -> None:
    """Undoing the rejection also undoes what followed from it."""
    if Removal.objects.filter(item=item).exists():
        _after_undo.enqueue(item.person_id, item=item.pk)
