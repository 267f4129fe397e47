from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from conversations.models import Conversation
from foundation.encryption.fields import SealedJSON
from foundation.people.models import Agent, Owned
from foundation.privacy import Privacy
from learning.review.models import Item
from learning.trust.wilson import Tally


class Via(models.TextChoices):
    AGENT = "agent", _("Reported by an agent")
    PERSON = "person", _("Given by a person")
    CONVERSATION = "conversation", _("A conversation's outcome")
    INFERRED = "inferred", _("Inferred from what followed")
    DECISION = "decision", _("A decision's result")
    BACKTEST = "backtest", _("Backtests")


class Standing(Owned):
    """An item's running counts. An item that makes a claim has one for each claim it has made."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="standings")
    claim = models.CharField(max_length=32, blank=True)
    successes = models.PositiveIntegerField(default=0)
    uses = models.PositiveIntegerField(default=0)
    # The counts at the last demotion. Only what came after it can bring the item back.
    spent_successes = models.PositiveIntegerField(default=0)
    spent_uses = models.PositiveIntegerField(default=0)
    deficit = models.PositiveIntegerField(default=0)
    demoted_from = models.CharField(max_length=12, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "claim"], name="one_standing")]

    @property
    def tally(self) -> Tally:
        return Tally(self.successes, self.uses)

    @property
    def fresh(self) -> Tally:
        uses = self.uses - self.spent_uses
        return Tally(min(max(self.successes - self.spent_successes, 0), uses), uses)


class Outcome(Owned):
    """One result, or all the new rows of one backtest. ``key`` is a keyed hash."""

    standing = models.ForeignKey(Standing, models.CASCADE, related_name="outcomes", db_index=False)
    key = models.CharField(max_length=32)
    # The standing's ``uses`` once this was counted, which puts outcomes in order.
    position = models.PositiveIntegerField()
    successes = models.PositiveIntegerField()
    uses = models.PositiveIntegerField()
    via = models.CharField(max_length=12, choices=Via)
    conversation = models.ForeignKey(Conversation, models.SET_NULL, null=True, related_name="+")
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["standing", "key"], name="outcome_once")]
        indexes = [models.Index(fields=["standing", "-position"])]

    @property
    def tally(self) -> Tally:
        return Tally(self.successes, self.uses)


class Handout(Owned):
    """Items that an agent was given, until the conversation that they went into arrives."""

    privacy = Privacy.DERIVED

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="+")
    items = models.JSONField()
    # Keyed hashes of the conversation's id and of the request, where the agent gave them.
    conversation_lookup = models.CharField(max_length=32, blank=True)
    request_lookup = models.CharField(max_length=32, blank=True)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["person", "agent", "at"])]


class Use(Owned):
    """An item was in play in a conversation, from the turn at ``position`` on."""

    not_exported = ("progress",)

    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="+", db_index=False)
    position = models.PositiveIntegerField()
    # How far the conversation has been read for its outcome, as a ``Progress``.
    progress = SealedJSON(default=dict)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["conversation", "item"], name="used_once")]
