from django.db import models
from django.utils import timezone

from foundation.encryption.fields import SealedJSON, SealedText
from foundation.people.models import Agent, Owned
from learning.review.models import Item


class Watch(Owned):
    """A person's consent to the reading of one host's own memory."""

    host = models.CharField(max_length=32)
    agent = models.ForeignKey(Agent, models.PROTECT, related_name="+")
    folder = SealedText()
    created_at = models.DateTimeField(default=timezone.now)
    read_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name = "watched memory"
        verbose_name_plural = "watched memories"
        constraints = [
            models.UniqueConstraint(fields=["person", "host"], name="one_watch_per_memory")
        ]


class Removal(Owned):
    """What was taken out of a host's file, kept until it is put back or its item is erased."""

    # The very bytes, in which no secret is masked.
    not_exported = ("cuts",)

    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    host = models.CharField(max_length=32)
    path = SealedText()
    lookup = models.CharField(max_length=32)
    cuts = SealedJSON(default=list)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name = "entry taken out of a memory"
        verbose_name_plural = "entries taken out of memories"
