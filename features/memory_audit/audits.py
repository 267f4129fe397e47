"""Running an audit: read the sources, propose their entries, and compare them."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count
from pathlib import Path

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from conversations import locations
from conversations.models import Conversation
from conversations.projects import ensure_project, place_of
from features.memory_audit import comparison, discovery, formats, hosts, intake
from features.memory_audit.models import MemoryAudit, MemorySource, MemoryUpload
from foundation.audit.actors import Actor
from foundation.audit.log import Action
from foundation.errors import InvalidError
from foundation.jobs.models import Job, Queue
from foundation.jobs.queue import job
from foundation.paths import expanded
from foundation.people.directory import lock
from foundation.people.models import Person
from foundation.text.memory_entries import Contents
from learning.review.models import EVERYWHERE, Scope

AUDITED = Action("memory.audited", gettext_lazy("Audited memory files"))


@transaction.atomic
def start(
    *,
    person: Person,
    actor: Actor,
    paths: Sequence[Path] = (),
    uploads: Sequence[tuple[str, bytes]] = (),
    project: str = "",
) -> MemoryAudit:
    """With no paths and no uploads, what was read before is compared again."""
    lock(person.pk)
    MemoryAudit.objects.filter(person=person).exclude(finished_at=None).delete()
    audit = MemoryAudit.objects.create(
        person=person,
        paths=[str(expanded(path).absolute()) for path in paths],
        project=project,
        actor=str(actor),
    )
    for name, data in uploads:
        MemoryUpload.objects.create(person=person, audit=audit, name=name, data=data)
    run_audit.enqueue(person.pk, id=audit.pk)
    return audit


@job("memories.audit", gettext_lazy("Audit memory"), queue=Queue.EXTRACT)
def run_audit(run: Job, *, id: str) -> None:
    audit = MemoryAudit.objects.filter(pk=id, finished_at=None).first()
    if audit is None:
        return
    skipped: list[dict[str, str]] = []
    taken: set[Path] = set()
    sources = list(_sources(audit, skipped))
    for done, (path, read) in enumerate(sources):
        run.progress(done, len(sources) + 1)
        if intake.source_at(audit.person, path).is_watched:
            # Its watch reads it, so that its new entries are not held back from the inbox.
            audit.sources_read += 1
            continue
        try:
            contents = read()
        except InvalidError as error:
            skipped.append({"path": str(path), "reason": str(error)})
            continue
        if not path.is_absolute():
            path = path_for(audit.person, path, contents, audit.project, taken)
            taken.add(path)
        project = audit.project or intake.source_at(audit.person, path).project
        scope = _scope(audit.person, project, path) if contents.notes else EVERYWHERE
        audit.proposed += intake.record(
            person=audit.person, path=path, contents=contents, scope=scope, project=project
        )
        audit.sources_read += 1
    comparison.compare_all(audit.person, lambda: run.progress(len(sources), len(sources) + 1))
    with transaction.atomic():
        lock(audit.person_id)
        audit.skipped, audit.finished_at = skipped, timezone.now()
        audit.save(force_update=True)
        audit.uploads.all().delete()
        AUDITED.record(
            Actor.parse(audit.actor),
            person=audit.person_id,
            sources=audit.sources_read,
            proposed=audit.proposed,
            skipped=len(skipped),
        )


def _sources(
    audit: MemoryAudit, skipped: list[dict[str, str]]
) -> Iterator[tuple[Path, Callable[[], Contents]]]:
    identifier = audit.person.identifier
    by_file: dict[Path, Path] = {}
    for given in audit.paths:
        found = list(discovery.sources_under(Path(given)))
        if not found:
            skipped.append({"path": given, "reason": _("The folder holds no memory files.")})
        for path in found:
            # Of two names for one file, the link is kept: it says which other host reads the file.
            if (real := intake.resolved(path)) not in by_file or path.is_symlink():
                by_file[real] = path
    for path in by_file.values():
        yield path, partial(formats.read_path, path, identifier)
    for upload in audit.uploads.all():
        name = name_of(upload)
        yield name, partial(formats.read_bytes, upload.data, name, identifier)


def _scope(person: Person, project: str, path: Path) -> Scope:
    """An entry from a repository applies there alone, as it did before."""
    place = place_of(project) if project else _project_of(person, path)
    return Scope(project_id=ensure_project(person, place).pk) if place else EVERYWHERE


def claude_project(person: Person, spelled: str) -> locations.ProjectRef:
    """The project whose path Claude Code spells like this."""
    folders = (each.cwd for each in Conversation.objects.filter(person=person).iterator())
    heard_of = (cwd for cwd in folders if hosts.hyphenated(cwd) == spelled)
    folder = hosts.folder_spelled(spelled) or next(heard_of, spelled.replace("-", "/"))
    return locations.project_at(Path(folder))


def _project_of(person: Person, path: Path) -> locations.ProjectRef | None:
    if spelled := hosts.claude_project_folder(path):
        return claude_project(person, spelled)
    if not path.is_absolute() or hosts.is_user_level(path):
        return None
    place = locations.project_at(path.parent)
    return None if place.key.startswith("name:") else place


def name_of(upload: MemoryUpload) -> Path:
    name = Path(Path(upload.name).name)
    is_skill = name.name.lower() == "skill.md"
    return formats.folder_for(upload.data, 0) / name if is_skill else name


def path_for(
    person: Person, name: Path, contents: Contents, project: str, taken: set[Path]
) -> Path:
    """That of the earlier upload which this is a new version of, else one that is free."""
    entries = {intake.lookup_of(person, note.text) for note in contents.notes}
    sources = MemorySource.objects.filter(person=person).order_by("-read_at")
    earlier = {Path(source.path): source for source in sources}
    for path, source in earlier.items():
        is_namesake = path.name == name.name and not path.is_absolute() and path not in taken
        if is_namesake and _is_version(source, entries, project):
            return path
    numbered = (Path(f"upload-{number}", name.name) for number in count(2))
    return name if name not in earlier else next(each for each in numbered if each not in earlier)


def _is_version(source: MemorySource, entries: set[str], project: str) -> bool:
    """Two projects share boilerplate, so only a project's name can vouch for a changed entry."""
    before = intake.items_of(source).keys()
    if project and source.project:
        return project.casefold() == source.project.casefold() and bool(entries & before)
    return entries == before or bool(entries & before and (entries < before or entries > before))
