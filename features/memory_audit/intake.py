"""Turn one source's entries into pending items, held apart from the daily inbox."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from features.memory_audit import hosts
from features.memory_audit.kind import MemoryKind
from features.memory_audit.models import EntryTombstone, MemoryEntry, MemorySource
from foundation.audit.actors import SYSTEM, Actor
from foundation.errors import ConflictError, InvalidError
from foundation.people.directory import lock
from foundation.people.models import Person
from foundation.safety.scan import Category, scan
from foundation.safety.secrets import find, mask
from foundation.text.memory_entries import Contents, Note, Subject
from learning.review import item_erasure
from learning.review.changes import announce
from learning.review.drafts import Draft, Source
from learning.review.kinds import KINDS, plain_errors
from learning.review.models import Item, Scope
from learning.review.proposals import Result, propose
from learning.review.states import State


@dataclass(frozen=True)
class Writer:
    """The host of a watched file. ``amend`` completes a draft, or gives the item that it copies."""

    host: str
    stamp: str
    amend: Callable[[Note, Draft], Draft | Item]


def resolved(path: Path) -> Path:
    try:
        return path.resolve() if path.is_absolute() else path
    except (OSError, RuntimeError):
        return path


def source_at(person: Person, path: Path) -> MemorySource:
    """The stored source, or a new one that is not saved yet."""
    real = str(resolved(path))
    lookup = person.sealing_key().digest("memory source", real)
    stored = MemorySource.objects.filter(person=person, lookup=lookup).first()
    return stored or MemorySource(person=person, lookup=lookup, path=real)


def lookup_of(person: Person, text: str) -> str:
    return person.sealing_key().digest("memory entry", " ".join(mask(text).split()))


def items_of(source: MemorySource) -> dict[str, Item]:
    """By their entries' lookups. Version 0.1.0 kept none, so there the first revision tells."""
    found = {}
    for entry in MemoryEntry.objects.filter(source=source.pk).select_related("item"):
        text = "" if entry.lookup else entry.item.revisions.earliest("number").text
        found[entry.lookup or lookup_of(source.person, text)] = entry.item
    return found


def draft_of(note: Note, path: Path, scope: Scope) -> Draft:
    kind, payload = _payload(note)
    return Draft(
        kind=kind, payload=payload, source=Source.MEMORY, scope=scope, origin=str(path), held=True
    )


def record(
    *,
    person: Person,
    path: Path,
    contents: Contents,
    scope: Scope,
    project: str,
    writer: Writer | None = None,
) -> int:
    """Replace what is known of one source, and say how many items are new."""
    real = resolved(path)
    entries, left_out, created = [], list(contents.left_out), 0
    known = items_of(source_at(person, path))
    for position, note in enumerate(contents.notes):
        lookup = lookup_of(person, note.text)
        item = known.get(lookup)
        try:
            # An item that nobody has touched follows the scope that an audit is given.
            if item is None or (writer is None and _is_untouched(item)):
                draft = draft_of(note, real, scope)
                item, is_new = _propose(person, writer.amend(note, draft) if writer else draft)
                created += is_new
        except (InvalidError, ConflictError) as error:
            left_out.append(f"{mask(note.place) or _('Line %d') % note.line}: {error}")
            continue
        entries.append(
            MemoryEntry(
                person=person,
                item=item,
                lookup=lookup,
                position=position,
                line=note.line,
                place=mask(note.place),
            )
        )
    findings = list(_findings(contents))
    with transaction.atomic():
        lock(person.pk)
        source = source_at(person, path)
        source.project = project
        source.host, source.stamp = (writer.host, writer.stamp) if writer else ("", "")
        # A CLAUDE.md that links to AGENTS.md is one file that two hosts read.
        limits = {hosts.limit_of(name, contents.text) for name in (path, real) if contents.text}
        source.sizes = [
            hosts.measured(limit, hosts.size_of(contents.text, limit))
            for limit in sorted(filter(None, limits), key=repr)
        ]
        source.findings, source.left_out, source.read_at = findings, left_out, timezone.now()
        source.save()
        earlier = _clear(source)
        # Items may have been erased while the rest was being read.
        there = set(Item.objects.filter(person=person).values_list("pk", flat=True))
        entries = [entry for entry in entries if entry.item_id in there]
        for entry in entries:
            entry.source = source
        MemoryEntry.objects.bulk_create(entries, batch_size=500)
        _tidy(earlier, {entry.item_id for entry in entries}, SYSTEM)
    return created


@transaction.atomic
def remove(*, source: MemorySource, actor: Actor) -> None:
    """Take a source out of the audit, with those of its entries that nobody has decided on."""
    lock(source.person_id)
    earlier = _clear(source)
    source.delete()
    _tidy(earlier, set(), actor)


def leave_tombstones(item: Item) -> None:
    EntryTombstone.objects.bulk_create(
        EntryTombstone(person_id=item.person_id, lookup=lookup)
        for lookup in set(item.memory_entries.exclude(lookup="").values_list("lookup", flat=True))
    )


def _clear(source: MemorySource) -> set[str]:
    earlier = set(source.entries.values_list("item", flat=True))
    source.entries.all().delete()
    return earlier


def _tidy(earlier: set[str], present: set[str], actor: Actor) -> None:
    for item in Item.objects.in_bulk(list(earlier ^ present)).values():
        # One that the person has said too no longer rests on the file.
        is_the_files = item.source == Source.MEMORY and not item.conversation_count
        if _is_untouched(item) and is_the_files and not item.memory_entries.exists():
            item_erasure.delete(item, actor)
        elif item.is_served:
            # The files that already hold it have changed, and so has where it must be delivered.
            announce(item, was_served=True)


def _is_untouched(item: Item) -> bool:
    return item.state == State.PENDING and item.head.number == 1


def _propose(person: Person, draft: Draft | Item) -> tuple[Item, bool]:
    if isinstance(draft, Item):
        return draft, False
    proposed = propose(person=person, draft=draft)
    if proposed.item is None:
        raise InvalidError(_("Nothing could be made of that text."))
    return proposed.item, proposed.result is Result.CREATED


def _payload(note: Note) -> tuple[str, Any]:
    """An entry that no kind takes, because it is too long for instance, is kept as it is."""
    text = mask(note.text)
    with plain_errors():
        for kind in KINDS.values():
            if (payload := kind.from_memory(text, note.subject)) is not None:
                return kind.name, payload
    return MemoryKind.name, KINDS[MemoryKind.name].parse(text)


def _findings(contents: Contents) -> Iterator[dict[str, Any]]:
    """The whole file is scanned, since an agent also reads its comments and headings."""
    is_skill = any(note.subject is Subject.PROCEDURE for note in contents.notes)
    texts = [Note(contents.text)] if contents.text else contents.notes
    for note in texts:
        ends = list(accumulate(len(line) + 1 for line in note.text.split("\n")))
        held = find(note.text)
        mentioned: set[str] = set()
        for finding in scan(note.text, skill=is_skill):
            is_secret = finding.category is Category.SECRET and any(
                secret.start < finding.end and finding.start < secret.end for secret in held
            )
            # A guide to deploying says "API_KEY" on every page. Once is enough to point that out.
            if is_secret or finding.blocking or finding.label not in mentioned:
                mentioned.add(finding.label)
                yield {
                    "line": bisect_right(ends, finding.start) + 1 if contents.text else 0,
                    "place": mask(note.place),
                    "category": finding.category.value,
                    "label": finding.label,
                    "blocking": finding.blocking,
                    "secret": is_secret,
                }
