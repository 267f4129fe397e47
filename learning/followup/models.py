from django.db import models
from django.urls import reverse
from django.utils import timezone

from foundation.encryption.fields import SealedBytes, SealedJSON, SealedText
from foundation.people.models import Owned
from learning.review.models import Item
from learning.study.models import Quote


class Rule(Owned):
    """What should not have to be said again: an approved item, or a line of instructions."""

    not_exported = ("lookup", "vector")

    item = models.OneToOneField(Item, models.CASCADE, null=True, related_name="rule")
    line = SealedText(default="")
    # The ids of the projects whose agents are told the line.
    projects = SealedJSON(default=list)
    # A keyed hash of the wording and the embedding model that ``vector`` came from.
    lookup = models.CharField(max_length=32, blank=True)
    vector = SealedBytes(default=b"")
    # When it was first approved, and each way by which it has reached agents since.
    since = models.DateTimeField(default=timezone.now)
    routes = SealedJSON(default=list)
    # When it last returned to the inbox, and from when on the conversations behind that began.
    raised_at = models.DateTimeField(null=True)
    raised_from = models.DateTimeField(null=True)

    def get_absolute_url(self) -> str:
        if self.item_id:
            return f"{reverse('item', args=[self.item_id])}#follow-through"
        return reverse("instruction-line", args=[self.pk])

    @property
    def title(self) -> str:
        return self.item.current.title if self.item else self.line


class Mention(Quote):
    """A turn in which a rule came up: the person said it, or the ``error`` behind it happened."""

    rule = models.ForeignKey(Rule, models.CASCADE, related_name="mentions")
    error = SealedText(default="")
    # Comparison finds it with no help from its own conversation. If not, a reader cited it.
    found = models.BooleanField(default=False)
    # It was read after the rule was approved, whenever it was said.
    again = models.BooleanField(default=False)
    wrong = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["rule", "turn"], name="mentioned_once")]

    @property
    def words(self) -> str:
        return self.error or self.quote
