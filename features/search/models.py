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
    """A conversation's share of its person's index."""

    privacy = Privacy.DERIVED

    conversation = models.OneToOneField(Conversation, models.CASCADE, related_name="segment")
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
        indexes = [models.Index(fields=["lacks_vectors", "model", "person"])]


class Synopsis(Owned):
    conversation = models.OneToOneField(Conversation, models.CASCADE, related_name="synopsis")
    text = SealedText(default="")
    topics = SealedJSON(default=list)
    tools = SealedJSON(default=list)
    by_llm = models.BooleanField(default=False)

    class Meta:
        verbose_name = "conversation summary"
        verbose_name_plural = "conversation summaries"
