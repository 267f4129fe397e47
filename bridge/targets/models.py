from pathlib import Path

from django.db import models
from django.utils import timezone

from bridge.targets.plan import State
from bridge.targets.types import type_named
from bridge.targets.types.base import Destination
from foundation.encryption import keys
from foundation.encryption.fields import SealedJSON, SealedText
from foundation.ids import ID_LENGTH
from foundation.people.models import Agent, Owned, Project, Receipt, Sealed
from foundation.privacy import Privacy
from learning.review.models import Item, Revision, Scope


class Target(Owned):
    """A place that holds a person's approved items, within a scope."""

    not_exported = ("options", "lookup", "stamp")

    type = models.CharField(max_length=32)
    location = SealedText()
    options = SealedJSON(default=dict)
    lookup = models.CharField(max_length=32)
    project = models.ForeignKey(Project, models.RESTRICT, null=True, related_name="+")
    agent = models.ForeignKey(Agent, models.PROTECT, null=True, related_name="+")
    # A project's files are often committed, so they get what applies everywhere only if asked.
    everywhere = models.BooleanField(default=True)
    created_at = models.DateTimeField(default=timezone.now)

    # What the files and the items looked like when they were last compared.
    stamp = models.CharField(max_length=32, blank=True)
    synced_at = models.DateTimeField(null=True)
    error = SealedText(default="")
    failures = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["person", "lookup"], name="one_per_place")]

    @property
    def scope(self) -> Scope:
        return Scope(self.agent_id, self.project_id)

    @property
    def destination(self) -> Destination:
        in_project = self.project_id is not None
        return type_named(self.type)(self.pk, self.location, self.options, in_project, MadePaths())


class Edit(Owned):
    """What a person made of an item in a delivered file. ``problem`` is why it is no revision."""

    not_exported = ("fingerprint",)

    item = models.ForeignKey(Item, models.CASCADE, related_name="hand_edits")
    revision = models.ForeignKey(Revision, models.CASCADE, null=True, related_name="+")
    place = SealedText()
    text = SealedText()
    fingerprint = SealedText()
    problem = SealedText(default="")
    given_up = models.BooleanField(default=False)
    found_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name = "hand edit"


class Delivery(Owned):
    """One item at one target. It outlives an erased item until that is out of the target."""

    not_exported = ("text", "order")

    target = models.ForeignKey(Target, models.CASCADE, related_name="deliveries")
    item_ref = models.CharField(max_length=ID_LENGTH, db_index=True)
    state = models.CharField(max_length=12, default=State.WAITING.value)
    revision = models.PositiveIntegerField(default=0)
    place = SealedText(default="")
    text = SealedText(default="")
    note = SealedText(default="")
    order = SealedText(default="")
    edit = models.ForeignKey(Edit, models.SET_NULL, null=True, related_name="+")
    serial = models.PositiveIntegerField(default=0)
    changed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "deliveries"
        constraints = [
            models.UniqueConstraint(fields=["target", "item_ref"], name="delivered_once")
        ]


class Cleanup(Sealed):
    """What an erasure still has to do outside the database: addresses and ids, and no content.

    It is sealed under the installation's key, and deleted as soon as it is done.
    """

    privacy = Privacy.IMPERSONAL

    receipt = models.ForeignKey(Receipt, models.CASCADE, related_name="+")
    cleaner = models.CharField(max_length=32)
    details = SealedJSON()
    label = SealedText()
    error = SealedText(default="")
    failures = models.PositiveIntegerField(default=0)


class MadePath(models.Model):
    """The keyed hash of a file or folder that Signoff created, for whichever target leaves last."""

    privacy = Privacy.IMPERSONAL

    lookup = models.CharField(max_length=32, primary_key=True)


class MadePaths:
    """``MadePath`` as the set that the file layer takes."""

    def add(self, path: Path, /) -> None:
        MadePath.objects.get_or_create(lookup=self._lookup(path))

    def discard(self, path: Path, /) -> None:
        if path in self:
            MadePath.objects.filter(lookup=self._lookup(path)).delete()

    def __contains__(self, path: Path, /) -> bool:
        return MadePath.objects.filter(lookup=self._lookup(path)).exists()

    @staticmethod
    def _lookup(path: Path) -> str:
        return keys.installation_key().digest("path", str(path))
