from django.db import models

from conversations.models import Conversation
from foundation.encryption.fields import SealedJSON
from foundation.people.models import Owned
from foundation.privacy import Privacy
from learning.review.models import Item


class Trace(Owned):
    """A conversation's runs, kept so that mining need not open every turn again."""

    privacy = Privacy.DERIVED

    conversation = models.OneToOneField(Conversation, models.CASCADE, related_name="skill_trace")
    # The conversation's ``updated_at`` when it was read.
    as_of = models.DateTimeField()
    runs = SealedJSON(default=list)
    loads_skills = models.BooleanField(default=False)
    mined = models.BooleanField(default=False)


class ErasedSkill(Owned):
    """A keyed hash of an erased skill's steps, so that the same history does not bring it back."""

    privacy = Privacy.DERIVED

    lookup = models.CharField(max_length=32)


class Sighting(Owned):
    """A skill was loaded in a task. ``used`` is false where the agent read it and did nothing."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="+")
    turn = models.CharField(max_length=32)
    at = models.DateTimeField()
    revision = models.PositiveIntegerField()
    used = models.BooleanField()
    succeeded = models.BooleanField(null=True)
    corrected = models.BooleanField(default=False)
    # What went wrong, as a ``Trouble``, if anything did.
    trouble = SealedJSON(default=dict)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "turn"], name="sighted_once")]
