"""The audit's rows hold places and labels. Words stay in items and turns, and go when those do."""

from pathlib import Path

from django.db import models
from django.utils import timezone

from conversations.models import StoredTurn
from foundation.encryption.fields import SealedBytes, SealedJSON, SealedText
from foundation.people.models import Owned
from foundation.privacy import Privacy
from learning.review.models import Item


class MemoryAudit(Owned):
    """One request to read sources, or with none, to compare again."""

    paths = SealedJSON(default=list)
    project = SealedText(default="")
    actor = models.CharField(max_length=48)
    skipped = SealedJSON(default=list)
    sources_read = models.PositiveIntegerField(default=0)
    proposed = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)


class MemoryUpload(Owned):
    """A file waits here for its job, and is deleted once it has been read."""

    privacy = Privacy.DERIVED

    audit = models.ForeignKey(MemoryAudit, models.CASCADE, related_name="uploads")
    name = SealedText()
    data = SealedBytes()


class MemorySource(Owned):
    lookup = models.CharField(max_length=32)
    # Absolute, or for an upload just the file's name.
    path = SealedText()
    # The project that a person named for it, which holds when it is read again.
    project = SealedText(default="")
    # The host that writes it for itself, and while it is watched, the file as it was last read.
    host = models.CharField(max_length=32, blank=True)
    stamp = models.CharField(max_length=64, blank=True)
    sizes = SealedJSON(default=list)
    findings = SealedJSON(default=list)
    left_out = SealedJSON(default=list)
    read_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["person", "lookup"], name="one_row_per_memory_source")
        ]

    @property
    def is_watched(self) -> bool:
        return bool(self.stamp)

    @property
    def name(self) -> str:
        """Enough of the path to tell one SKILL.md or CLAUDE.md from another."""
        return "/".join(Path(self.path).parts[-2:]).replace("//", "/")


class MemoryEntry(Owned):
    source = models.ForeignKey(MemorySource, models.CASCADE, related_name="entries")
    item = models.ForeignKey(Item, models.CASCADE, related_name="memory_entries")
    # A keyed hash of its words, which stay the file's when the item is edited.
    lookup = models.CharField(max_length=32, blank=True)
    position = models.PositiveIntegerField()
    line = models.PositiveIntegerField(default=0)
    place = SealedText(default="")

    class Meta:
        verbose_name_plural = "memory entries"


class EntryTombstone(Owned):
    """An erased entry, remembered so that a watched file that still has it can't bring it back."""

    privacy = Privacy.DERIVED

    lookup = models.CharField(max_length=32)


class Verdict(models.TextChoices):
    AGREES = "agrees"
    CONTRADICTS = "contradicts"
    # The last thing that the person typed before the agent wrote the entry.
    PRECEDES = "precedes"


class MemoryLink(Owned):
    """How an entry's item stands to another item, or to a span of a conversation."""

    privacy = Privacy.DERIVED

    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    verdict = models.CharField(max_length=12, choices=Verdict)
    other = models.ForeignKey(Item, models.CASCADE, null=True, related_name="+")
    turn = models.ForeignKey(StoredTurn, models.CASCADE, null=True, related_name="+")
    start = models.PositiveIntegerField(default=0)
    end = models.PositiveIntegerField(default=0)
