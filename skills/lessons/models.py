from django.db import models
from pydantic import TypeAdapter

from conversations.models import Conversation
from foundation.encryption.fields import SealedJSON, SealedText
from foundation.people.models import Agent, Owned, Project
from foundation.privacy import Privacy
from learning.review.models import Item
from skills.signals.signal import Signal

SIGNAL = TypeAdapter(Signal)


class StoredSignal(Owned):
    """``lookup``, ``task`` and ``pattern`` are keyed hashes. One reported by an agent has no
    conversation."""

    agent = models.ForeignKey(Agent, models.PROTECT, related_name="+")
    project = models.ForeignKey(Project, models.SET_NULL, null=True, related_name="+")
    conversation = models.ForeignKey(Conversation, models.CASCADE, null=True, related_name="+")
    # Of the turn where it, or its task, begins.
    position = models.PositiveIntegerField(default=0)
    lookup = models.CharField(max_length=32)
    type = models.CharField(max_length=20)
    task = models.CharField(max_length=32, blank=True)
    pattern = models.CharField(max_length=32, blank=True)
    success = models.BooleanField(null=True)
    rating = models.PositiveSmallIntegerField(null=True)
    at = models.DateTimeField()
    reviewed = models.BooleanField(default=False)
    body = SealedJSON()

    class Meta:
        verbose_name = "signal"
        constraints = [models.UniqueConstraint(fields=["person", "lookup"], name="signalled_once")]
        indexes = [
            models.Index(fields=["person", "pattern", "-at"]),
            models.Index(fields=["person", "task"]),
            models.Index(
                fields=["person", "agent"], condition=models.Q(reviewed=False), name="unreviewed"
            ),
        ]

    def value(self) -> Signal:
        return SIGNAL.validate_python(self.body)


class StoredPattern(Owned):
    """What the signals with one key add up to, in one project. It can always be counted again."""

    agent = models.ForeignKey(Agent, models.PROTECT, related_name="+")
    project = models.ForeignKey(Project, models.SET_NULL, null=True, related_name="+")
    lookup = models.CharField(max_length=32)
    topic = models.CharField(max_length=12)
    summary = SealedText(default="")
    frequency = models.PositiveIntegerField(default=0)
    successes = models.PositiveIntegerField(default=0)
    confidence = models.FloatField(default=0)
    # Why it is not a lesson, as a ``Shortfall``.
    shortfall = models.CharField(max_length=16, blank=True)
    item = models.ForeignKey(Item, models.SET_NULL, null=True, related_name="+")
    # Stays set when the item is erased, so that the same signals don't bring it back.
    proposed = models.BooleanField(default=False)
    last_seen = models.DateTimeField(null=True)
    last_failure = models.DateTimeField(null=True)
    archived = models.BooleanField(default=False)
    outdated = models.BooleanField(default=False)

    class Meta:
        verbose_name = "pattern"
        indexes = [models.Index(fields=["person", "agent", "lookup"])]

    @property
    def success_rate(self) -> float:
        return self.successes / self.frequency if self.frequency else 0


class Backlog(Owned):
    """How much has happened between a person and an agent since their signals were reviewed."""

    privacy = Privacy.DERIVED

    agent = models.ForeignKey(Agent, models.PROTECT, related_name="+")
    typed_turns = models.PositiveIntegerField(default=0)
    tool_calls = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["person", "agent"], name="one_backlog")]
