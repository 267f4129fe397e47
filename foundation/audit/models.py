from django.db import models
from django.utils import timezone

from foundation.ids import ID_LENGTH
from foundation.privacy import Privacy


class Entry(models.Model):
    """The references are plain ids, not foreign keys: what they name may have been erased."""

    privacy = Privacy.IMPERSONAL

    at = models.DateTimeField(default=timezone.now)
    action = models.CharField(max_length=48)
    actor = models.CharField(max_length=48)
    person_ref = models.CharField(max_length=ID_LENGTH, blank=True)
    item_ref = models.CharField(max_length=ID_LENGTH, blank=True)
    details = models.JSONField(default=dict)
    # A keyed hash of the fields above, from the start; then its place and link in the chain.
    stamp = models.CharField(max_length=32)
    position = models.BigIntegerField(null=True, unique=True)
    link = models.CharField(max_length=64, blank=True)

    class Meta:
        verbose_name_plural = "entries"
        indexes = [
            models.Index(fields=["person_ref", "-id"]),
            models.Index(fields=["item_ref", "-id"]),
            models.Index(fields=["action", "-id"]),
        ]


class ChainEnd(models.Model):
    """The single row that says where the chain ends, so that cutting off its end shows."""

    privacy = Privacy.IMPERSONAL

    position = models.BigIntegerField(default=0)
    link = models.CharField(max_length=64, blank=True)
    stamp = models.CharField(max_length=32)
