from django.db import models

from conversations.models import Conversation
from foundation.encryption.fields import SealedBytes, SealedJSON, SealedText
from foundation.people.models import Owned, Person
from foundation.privacy import Privacy


class IndexVersion(Owned):
    """Raised with every change to a person's segments, so that one row says if a copy is old."""

    privacy = Privacy.DERIVED

    person = models.OneToOneField(Person, models.CASCADE, related_name="index_version")
    number = models.BigIntegerField(default=0)


class Segment(Owned):
    """A conversation's share of its person's index. One that keeps growing gets several, each from
    position ``start`` on, so that only a short one is written again."""

    privacy = Privacy.DERIVED

    conversation = models.ForeignKey(
        Conversation, models.CASCADE, related_name="segment", db_index=False
    )
    start = models.PositiveIntegerField(default=0)
    # None for the last.
    end = models.PositiveIntegerField(null=True)
    edition = models.PositiveIntegerField(default=0)
    version = models.BigIntegerField(default=0)
    # The turns before this one are indexed for good. A later call's result may still arrive.
    settled = models.PositiveIntegerField(default=0)
    # A hash of the name of the model that made the vectors, and whether any passage lacks one.
    model = models.CharField(max_length=16, blank=True)
    lacks_vectors = models.BooleanField(default=True)
    keywords = SealedBytes()
    vectors = SealedBytes(default=b"")

    class Meta:
        verbose_name = "search segment"
        constraints = [
            models.UniqueConstraint(fields=["conversation", "start"], name="one_segment")
        ]
        indexes = [models.Index(fields=["lacks_vectors", "model", "person"])]


class Synopsis(Owned):
    not_exported = ("calls",)

    conversation = models.OneToOneField(Conversation, models.CASCADE, related_name="synopsis")
    text = SealedText(default="")
    topics = SealedJSON(default=list)
    tools = SealedJSON(default=list)
    # How often each was called. None in a row from release 0.1.0.
    calls = SealedJSON(default=None)
    by_llm = models.BooleanField(default=False)

    class Meta:
        verbose_name = "conversation summary"
        verbose_name_plural = "conversation summaries"
