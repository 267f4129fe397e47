"""Where audited items already stand, so that none is delivered there a second time."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from django.db.models import Q

from conversations.store import in_batches
from features.memory_audit.models import MemoryEntry
from learning.review.drafts import Source


def files_holding(item_ids: Iterable[str]) -> dict[str, set[Path]]:
    """By item id. An uploaded file is known only by its name, and so has a relative path."""
    files: dict[str, set[Path]] = defaultdict(set)
    for batch in in_batches(list(item_ids)):
        entries = MemoryEntry.objects.filter(item__in=batch, source__host="")
        for entry in entries.select_related("source"):
            path = Path(entry.source.path)
            is_numbered = not path.is_absolute() and path.parent.name.startswith("upload-")
            files[entry.item_id].add(Path(path.name) if is_numbered else path)
    return dict(files)


def written_by(host: str, person_id: str) -> set[str]:
    """The items that this host has in its own memory, with no change to their words or scope."""
    entries = MemoryEntry.objects.filter(person=person_id, source__host=host)
    as_written = Q(item__approved__number=1) | Q(item__head__number=1)
    its_own = entries.filter(as_written, item__agent__name=host, item__source=Source.MEMORY)
    return set(its_own.values_list("item", flat=True))
