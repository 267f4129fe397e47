from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from conversations.models import Conversation
from foundation.encryption.fields import SealedJSON
from foundation.people.models import Owned, Person, Project
from foundation.privacy import Privacy
from learning.review.models import Item


class Phase(models.TextChoices):
    DIGEST = "digest", _("Digest")
    CONSOLIDATE = "consolidate", _("Consolidation")
    BOTH = "both", _("Digest and consolidation")


class Dreamer(Owned):
    """A person's standing decision about digests, and how far the dream has got with them."""

    person = models.OneToOneField(Person, models.CASCADE, related_name="dreamer")
    releases_digests = models.BooleanField(default=False)
    consolidated_version = models.BigIntegerField(default=-1)
    consolidated_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name = "dream setting"


class Digest(Owned):
    """What a digest was written from. It outlives its item, which is then not written again."""

    privacy = Privacy.DERIVED

    day = models.DateField()
    project = models.ForeignKey(Project, models.SET_NULL, null=True, related_name="+")
    item = models.ForeignKey(Item, models.SET_NULL, null=True, related_name="+")
    # That item and those that it replaced.
    versions = models.ManyToManyField(Item, related_name="+")
    # A keyed hash of the turns that were read.
    read = models.CharField(max_length=32)
    conversations = models.ManyToManyField(Conversation, related_name="+")
    quoted = models.ManyToManyField(Item, related_name="+")

    class Meta:
        verbose_name = "digest source"
        indexes = [models.Index(fields=["person", "day"])]


class Considered(Owned):
    """A keyed hash of something that was proposed, or shown to the LLM, and so is not again."""

    privacy = Privacy.DERIVED

    lookup = models.CharField(max_length=32)

    class Meta:
        verbose_name = "dream mark"
        constraints = [models.UniqueConstraint(fields=["person", "lookup"], name="considered_once")]


class Report(Owned):
    """Its entries name items by id, so that nothing in it outlasts an item's erasure."""

    phase = models.CharField(max_length=12, choices=Phase)
    at = models.DateTimeField(default=timezone.now, db_index=True)
    conversations_read = models.PositiveIntegerField(default=0)
    items_read = models.PositiveIntegerField(default=0)
    groups_found = models.PositiveIntegerField(default=0)
    entries = models.JSONField(default=list)
    # What went wrong without stopping the run: the LLM or the embedding model was missing.
    troubles = SealedJSON(default=list)

    class Meta:
        verbose_name = "dream report"

    def get_absolute_url(self) -> str:
        return reverse("dream-report", args=[self.pk])
