from django.db import models
from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _

from foundation.encryption.fields import SealedText
from foundation.people.models import Owned
from learning.review.models import Item, Revision
from learning.review.states import SERVED
from profiles.dimensions import LONGEST_NAME

# For a row that was written from a preference. One that is out of date has no effect, even
# while the write that would remove it is failing.
IN_FORCE = Q(preference__state__in=SERVED, revision=F("preference__approved"))


class TagSource(models.TextChoices):
    USER = "user", _("Set by the person")
    LEARNED = "learned_preference", _("From a preference")


class Tag(Owned):
    """A person's own value for a tag, or the value that one of their preferences gives it."""

    name = models.CharField(max_length=LONGEST_NAME)
    value = SealedText()
    source = models.CharField(max_length=20, choices=TagSource)
    preference = models.OneToOneField(Item, models.CASCADE, null=True, related_name="+")
    revision = models.ForeignKey(Revision, models.CASCADE, null=True, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["person", "name"], condition=Q(source="user"), name="one_own_value"
            ),
            models.CheckConstraint(
                condition=Q(source="user", preference=None)
                | Q(source="learned_preference", preference__isnull=False),
                name="learned_from_a_preference",
            ),
        ]
