from django.db import models

from foundation.encryption.fields import SealedBytes, SealedJSON
from foundation.people.models import Owned
from foundation.privacy import Privacy
from learning.review.models import Item, Revision


class Serving(Owned):
    """A revision was in the context of ``recipient``, an actor, for this person."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="+", db_index=False)
    recipient = models.CharField(max_length=48)
    first_at = models.DateTimeField()
    last_at = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["revision", "person", "recipient"], name="one_serving")
        ]


class LastTopic(Owned):
    """What one conversation's latest requests were about. The requests themselves are not kept.

    Its id is a keyed hash of the recipient, the project and the conversation.
    """

    privacy = Privacy.DERIVED

    terms = SealedJSON(default=list)
    vector = SealedBytes(default=b"")
    at = models.DateTimeField(db_index=True)
