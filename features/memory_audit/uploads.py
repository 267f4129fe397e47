"""Naming uploaded files. A browser sends no folders, and every project has a CLAUDE.md."""

from itertools import count
from pathlib import Path

from features.memory_audit import formats, intake
from features.memory_audit.models import MemorySource, MemoryUpload
from foundation.people.models import Person
from foundation.text.memory_entries import Contents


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
