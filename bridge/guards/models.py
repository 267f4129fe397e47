from django.db import models
from django.utils.translation import gettext_lazy as _

from foundation.encryption.fields import SealedText
from foundation.people.models import Agent, Owned
from learning.review.models import Item


class Sequel(models.TextChoices):
    """What the agent did after a stop. The hook writes these words."""

    NOTHING = "", _("Made no further call")
    CORRECTED = "corrected", _("Corrected it")
    OTHER = "other", _("Did something else")
    RETRIED = "retried", _("Tried again, and was stopped")
    OVERRODE = "overrode", _("Overrode it")


class Stop(Owned):
    """A call that a guard refused. Its id is the one that the hook gave it."""

    guard = models.ForeignKey(Item, models.CASCADE, related_name="+")
    agent = models.ForeignKey(Agent, models.PROTECT, related_name="+")
    # The ``lookup`` of its conversation, which may be read later or never.
    lookup = models.CharField(max_length=32, db_index=True)
    at = models.DateTimeField()
    call = SealedText()
    sequel = models.CharField(max_length=12, choices=Sequel, blank=True)
    next_call = SealedText(default="")
    # It has helped to return its guard to the inbox, and does not count a second time.
    is_counted = models.BooleanField(default=False)

    class Meta:
        verbose_name = "call that a guard stopped"
        verbose_name_plural = "calls that guards stopped"
