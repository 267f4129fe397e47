from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.models import Conversation, StoredTurn
from conversations.turn_text import text_of
from foundation.encryption.fields import SealedJSON, SealedText
from foundation.people.models import Agent, Owned, Project, Sealed
from foundation.privacy import Privacy
from learning.review.specs import Spec, spec_named
from learning.review.states import ENDED, SERVED, Attention, State

if TYPE_CHECKING:
    from foundation.people.models import Person


@dataclass(frozen=True)
class Scope:
    """Where an item applies. With neither, everywhere."""

    agent_id: str | None = None
    project_id: str | None = None

    def covers(self, other: "Scope") -> bool:
        same_place = self.project_id in (None, other.project_id)
        return same_place and self.agent_id in (None, other.agent_id)


EVERYWHERE = Scope()


class ItemQuerySet(models.QuerySet["Item"]):
    def served(self) -> "ItemQuerySet":
        """The only items that may reach an agent, and then only as ``item.approved``."""
        return self.filter(state__in=SERVED).select_related("approved")

    def reaching(self, person: "Person | None", scope: Scope) -> "ItemQuerySet":
        """What applies to a person in a place: their own items, and those of the agent's pool."""
        owners = Q(person=person)
        if scope.agent_id:
            pool = Agent.objects.filter(pk=scope.agent_id).values("pool")
            # One value, not a list: PostgreSQL reads the whole table for an OR with IN (SELECT).
            owners |= Q(person=models.Subquery(pool))
        return self.filter(
            owners,
            Q(scope_agent=None) | Q(scope_agent=scope.agent_id),
            Q(project=None) | Q(project=scope.project_id),
        )


class Item(Owned):
    """Written only by ``proposing`` and ``changes``, which keep the audit and the undo history."""

    kind = models.CharField(max_length=24)
    state = models.CharField(max_length=12, choices=State, default=State.PENDING)
    # The two rows point at each other, which deferred constraints allow.
    head = models.ForeignKey("Revision", models.DO_NOTHING, related_name="+")
    approved = models.ForeignKey("Revision", models.DO_NOTHING, null=True, related_name="+")
    # A word to filter by, from ``current``, and a keyed hash of the head that finds exact repeats.
    facet = models.CharField(max_length=32, blank=True)
    fingerprint = models.CharField(max_length=32)

    # A copy of the scope of ``current``, for queries. A change of scope is a revision.
    scope_agent = models.ForeignKey(Agent, models.PROTECT, null=True, related_name="+")
    project = models.ForeignKey(Project, models.RESTRICT, null=True, related_name="+")

    # The extractor's name, or one of ``Source``; the agent that it was learned from or proposed
    # by; and the file that it was read from.
    source = models.CharField(max_length=48)
    agent = models.ForeignKey(Agent, models.PROTECT, null=True, related_name="+")
    origin = SealedText(default="")
    # Why it deserves a look, in a few words: "failed, then fixed, 3 times".
    summary = SealedText(default="")
    confidence = models.FloatField(default=1)
    conversation_count = models.PositiveIntegerField(default=0)
    support = models.FloatField(default=0)

    attention = models.CharField(max_length=12, choices=Attention, blank=True)
    held = models.BooleanField(default=False)
    snoozed_until = models.DateTimeField(null=True)
    pinned = models.BooleanField(default=False)
    replaces = models.ManyToManyField("self", symmetrical=False, related_name="replacements")
    similar_to = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    shared_from = models.ForeignKey("self", models.SET_NULL, null=True, related_name="copies")

    created_at = models.DateTimeField(default=timezone.now)
    state_since = models.DateTimeField(default=timezone.now)
    state_reason = models.CharField(max_length=48, blank=True)

    objects: ClassVar[ItemQuerySet] = ItemQuerySet.as_manager()  # type: ignore[assignment]

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=~Q(state__in=SERVED) | Q(approved__isnull=False),
                name="served_only_when_signed_off",
            )
        ]
        indexes = [
            models.Index(fields=["person", "kind", "state"]),
            models.Index(fields=["person", "fingerprint"]),
            models.Index(fields=["kind", "state", "-created_at"]),
            models.Index(
                fields=["-support", "created_at", "id"], condition=~Q(attention=""), name="inbox"
            ),
        ]

    def get_absolute_url(self) -> str:
        return reverse("item", args=[self.pk])

    @property
    def spec(self) -> Spec[Any]:
        return spec_named(self.kind)

    @property
    def scope(self) -> Scope:
        return Scope(self.scope_agent_id, self.project_id)

    @property
    def is_served(self) -> bool:
        return self.state in SERVED

    @property
    def is_snoozed(self) -> bool:
        return bool(self.attention and self.snoozed_until and self.snoozed_until > timezone.now())

    @property
    def has_waiting_revision(self) -> bool:
        return self.approved_id not in (None, self.head_id)

    @property
    def current(self) -> "Revision":
        """The revision that the item's state is about. An edit that waits is not it."""
        is_undecided = self.state in (State.PENDING, State.REJECTED)
        if self.has_waiting_revision and self.approved and not is_undecided:
            return self.approved
        return self.head

    @property
    def awaits_sign_off(self) -> bool:
        """Whether approval would put its head in force, and so retire what it replaces."""
        is_changed = self.has_waiting_revision and self.state not in ENDED
        return is_changed or self.state in (State.PENDING, State.TRIAL)


class Revision(Owned):
    """What is signed off: a payload, and where it applies. Neither ever changes.

    ``approved_by`` and ``approved_at`` record the latest sign-off.
    """

    item = models.ForeignKey(Item, models.CASCADE, related_name="revisions")
    number = models.PositiveIntegerField()
    kind = models.CharField(max_length=24)
    data = SealedJSON()
    scope_agent = models.ForeignKey(Agent, models.PROTECT, null=True, related_name="+")
    project = models.ForeignKey(Project, models.RESTRICT, null=True, related_name="+")
    # The safety scan's categories when it was written. Approval scans it again.
    flags = models.JSONField(default=list)
    author = models.CharField(max_length=48)
    reason = SealedText(default="")
    created_at = models.DateTimeField(default=timezone.now)
    approved_by = models.CharField(max_length=48, blank=True)
    approved_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "number"], name="numbered_once")]

    @property
    def scope(self) -> Scope:
        return Scope(self.scope_agent_id, self.project_id)

    @property
    def scope_in_words(self) -> str:
        project = self.project.name if self.project else _("every project")
        agent = self.scope_agent.name if self.scope_agent else _("every agent")
        return _("Applies to: %(project)s, %(agent)s") % {"project": project, "agent": agent}

    @cached_property
    def payload(self) -> Any:
        return spec_named(self.kind).payload.model_validate(self.data)

    @cached_property
    def text(self) -> str:
        return spec_named(self.kind).text(self.payload)

    @cached_property
    def title(self) -> str:
        return spec_named(self.kind).title(self.payload)


class Evidence(Owned):
    """A span of a turn. Its person is whoever said it, who need not be the item's owner."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="evidence")
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="+")
    turn = models.ForeignKey(StoredTurn, models.CASCADE, related_name="+")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "evidence"
        constraints = [models.UniqueConstraint(fields=["item", "turn"], name="counted_once")]

    @property
    def quote(self) -> str:
        return text_of(self.turn.value())[self.start : self.end]


class Decision(Sealed):
    """Changes that are undone as one. With none, it marks an act that left nothing to undo."""

    privacy = Privacy.IMPERSONAL

    actor = models.CharField(max_length=48)
    action = models.CharField(max_length=48)
    at = models.DateTimeField(default=timezone.now)
    undone = models.BooleanField(default=False)

    class Meta:
        indexes = [models.Index(fields=["actor", "undone", "-at"])]


class Change(Owned):
    """An item's reviewable fields before and after a decision: ids and states, no content."""

    decision = models.ForeignKey(Decision, models.CASCADE, related_name="changes")
    item = models.ForeignKey(Item, models.CASCADE, related_name="changes")
    position = models.PositiveIntegerField()
    before = models.JSONField()
    after = models.JSONField()
    evidence_added = models.JSONField(default=list)
    # What another app has to take back with it: see ``undoing.reverted``.
    effects = models.JSONField(default=dict)


class Cursor(Owned):
    """How many of a conversation's turns an extractor has read."""

    privacy = Privacy.DERIVED

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="+")
    extractor = models.CharField(max_length=48)
    position = models.PositiveIntegerField(default=0)
    # What it needs to know of those turns to go on from there.
    bookmark = SealedJSON(default=dict)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["conversation", "extractor"], name="one_cursor")
        ]
