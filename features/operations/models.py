from django.db import models

from foundation.privacy import Privacy


class Erasure(models.Model):
    """A ledger entry that this database has carried out. It holds keyed hashes and a time."""

    privacy = Privacy.IMPERSONAL

    class Of(models.TextChoices):
        """In the order in which they are replayed."""

        PERSON = "person"
        CONVERSATION = "conversation"
        ITEM = "item"

    # The keyed hash of the erased row's id, which is also the name of the entry's file.
    id = models.CharField(primary_key=True, max_length=32)
    of = models.CharField(max_length=12, choices=Of)
    # ``Person.lookup`` of the row's owner.
    owner = models.CharField(max_length=32)
    at = models.DateTimeField()
    # For a person: their conversations' tombstones, some of which an older backup never saw.
    tombstones = models.JSONField(default=list)
