from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from conversations.models import Conversation, StoredTurn
from foundation.encryption.fields import SealedBytes, SealedJSON, SealedText
from foundation.people.models import Agent, Owned
from foundation.privacy import Privacy
from learning.review.models import Item


class Request(Owned):
    """A typed turn that opens a task, ready to be matched and clustered."""

    privacy = Privacy.DERIVED

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="+")
    turn = models.OneToOneField(StoredTurn, models.CASCADE, related_name="+")
    at = models.DateTimeField(null=True)
    gist = SealedText()
    actions = SealedJSON(default=list)
    vector = SealedBytes(default=b"")
    # The model that made the vector. Empty if there was none to be had.
    model = models.CharField(max_length=32, blank=True)


class Matched(Owned):
    """A request that a scenario matched, or would have. Its person is whoever asked."""

    privacy = Privacy.DERIVED

    item = models.ForeignKey(Item, models.CASCADE, related_name="+", db_index=False)
    request = models.ForeignKey(Request, models.CASCADE, related_name="matches")
    # The scenario was drafted from this request, rather than matching it later.
    founding = models.BooleanField(default=False)

    class Meta:
        verbose_name_plural = "matched requests"
        constraints = [models.UniqueConstraint(fields=["item", "request"], name="matched_once")]


class Survey(Owned):
    """How many requests were left unmatched when an owner's were last clustered, and in how
    many conversations."""

    privacy = Privacy.DERIVED

    unmatched = models.PositiveIntegerField()
    conversations = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["person"], name="one_survey")]


class Centre(Owned):
    """The embedding of a scenario or methodology. ``source`` hashes the model and the texts."""

    privacy = Privacy.DERIVED

    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    source = models.CharField(max_length=32)
    vector = SealedBytes()


class Ruling(Owned):
    """The LLM's answer about one request and one set of scenarios, so that it is asked once."""

    privacy = Privacy.DERIVED

    lookup = models.CharField(max_length=32, db_index=True)
    items = models.JSONField()
    at = models.DateTimeField(default=timezone.now)


class Backtest(Owned):
    """One run over one file. The file is not kept: only a keyed hash of each row that counted."""

    not_exported = ("row_keys",)

    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    claim = models.CharField(max_length=32)
    file_name = SealedText()
    rows = models.PositiveIntegerField()
    not_applicable = models.PositiveIntegerField()
    incomplete = models.PositiveIntegerField()
    # Of the rows that met the condition: all of them, and those that no earlier run had counted.
    applicable = models.PositiveIntegerField()
    held = models.PositiveIntegerField()
    new = models.PositiveIntegerField()
    notes = SealedJSON(default=list)
    row_keys = SealedBytes()
    at = models.DateTimeField(default=timezone.now)


class Stage(models.TextChoices):
    OPEN = "open", _("Waiting for its result")
    REPORTED = "reported", _("Waiting for reflection")
    ASKING = "asking", _("Needs you")
    DONE = "done", _("Reflected on")


class Miss(models.TextChoices):
    LOGIC_ERROR = "logic_error", _("Logic error")
    MISSING_DATA = "missing_data", _("Missing data")
    EXOGENOUS = "exogenous", _("Exogenous")
    VARIANCE = "variance", _("Variance")


class RoleDecision(Owned):
    """What an agent decided in a role, and why. Not a reviewer's decision about an item."""

    agent = models.ForeignKey(Agent, models.PROTECT, null=True, related_name="+")
    role = SealedText()
    role_lookup = models.CharField(max_length=32)
    key = models.CharField(max_length=32)
    text = SealedText()
    reasoning = SealedText()
    relied_on: "models.ManyToManyField[Item, Reliance]" = models.ManyToManyField(
        Item, related_name="+", through="Reliance"
    )
    made_at = models.DateTimeField(default=timezone.now)
    check_at = models.DateTimeField()

    stage = models.CharField(max_length=12, choices=Stage, default=Stage.OPEN)
    result = SealedText(default="")
    right = models.BooleanField(null=True)
    miss = models.CharField(max_length=16, choices=Miss, blank=True)
    # The judge's reason, or why the LLM could not be the judge.
    remark = SealedText(default="")
    lesson = models.ForeignKey(Item, models.SET_NULL, null=True, related_name="+")

    class Meta:
        verbose_name = "decision"
        constraints = [models.UniqueConstraint(fields=["person", "key"], name="decided_once")]
        indexes = [
            models.Index(fields=["stage", "check_at"]),
            models.Index(fields=["person", "role_lookup"]),
        ]

    @property
    def is_due(self) -> bool:
        return self.check_at <= timezone.now()


class Reliance(Owned):
    decision = models.ForeignKey(RoleDecision, models.CASCADE, related_name="+")
    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
