"""A cache. The preferences are the truth, and ``writing.sweep`` can rebuild every row from them."""

from django.db import models
from django.utils import timezone

from foundation.encryption.fields import SealedText
from foundation.people.models import Owned
from foundation.privacy import Privacy
from learning.review.models import Item, Revision

STYLE = "style"


class Written(Owned):
    privacy = Privacy.DERIVED

    preference = models.OneToOneField(Item, models.CASCADE, related_name="+")
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="+")

    class Meta:
        abstract = True


class Memory(Written):
    layer = models.CharField(max_length=12, default=STYLE)
    text = SealedText()

    class Meta:
        verbose_name_plural = "style memories"


class Boost(Written):
    """Favours a scenario, a methodology or a skill, wherever the preference applies."""

    favourite = models.ForeignKey(Item, models.CASCADE, related_name="+")


class Failure(Owned):
    """The last write for this preference failed, and is being retried."""

    privacy = Privacy.DERIVED

    preference = models.OneToOneField(Item, models.CASCADE, related_name="+")
    cause = SealedText()
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name = "failed preference write"
