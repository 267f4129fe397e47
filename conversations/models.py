from collections import defaultdict
from collections.abc import Sequence
from typing import Any, TypeVar

from django.db import models
from django.urls import reverse
from django.utils import timezone

from conversations.transcript import CallStatus, Origin, ToolCall, Transcript, Turn
from foundation.encryption.fields import SealedBytes, SealedJSON, SealedText
from foundation.ids import ID_LENGTH
from foundation.people.models import Agent, Owned, Project
from foundation.privacy import Privacy

M = TypeVar("M", bound=models.Model)

TURNS_ON_A_PAGE = 100


class Conversation(Owned):
    agent = models.ForeignKey(Agent, models.PROTECT, related_name="+")
    project = models.ForeignKey(Project, models.SET_NULL, null=True, related_name="+")
    lookup = models.CharField(max_length=32)
    source_id = SealedText()
    title = SealedText(default="")
    cwd = SealedText(default="")
    format = models.CharField(max_length=32)
    # The source's own times where it has any, else when the turns arrived.
    started_at = models.DateTimeField()
    last_at = models.DateTimeField()
    updated_at = models.DateTimeField(default=timezone.now)
    # False while more turns are expected: it came live, and nothing has said that it is over.
    ended = models.BooleanField(default=True)
    succeeded = models.BooleanField(null=True)
    headless = models.BooleanField(default=False)
    turn_count = models.PositiveIntegerField(default=0)
    typed_turns = models.PositiveIntegerField(default=0)
    tool_calls = models.PositiveIntegerField(default=0)
    tool_errors = models.PositiveIntegerField(default=0)
    # Raised when turns change that their readers took to be final: words were blanked, or a call
    # got its result only after the person had typed again.
    edition = models.PositiveIntegerField(default=0)
    # How often it has changed since it was last learned from.
    news = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["person", "lookup"], name="one_conversation_per_source")
        ]
        indexes = [
            models.Index(fields=["person", "-last_at"]),
            models.Index(fields=["-last_at"]),
            models.Index(
                fields=["person", "updated_at"], condition=models.Q(news__gt=0), name="with_news"
            ),
        ]

    def read_turns(self, start: int = 0, end: int | None = None) -> list[Turn]:
        return read_stretches([(self.pk, start, end)])[0]

    def transcript(self, turns: Sequence[Turn] | None = None) -> Transcript:
        """``project`` is the project's id and ``person`` the person's, to group by."""
        return Transcript(
            id=self.source_id,
            format=self.format,
            turns=self.read_turns() if turns is None else list(turns),
            title=self.title,
            person=self.person_id,
            agent=self.agent_id,
            project=self.project_id or "",
            cwd=self.cwd,
            started_at=self.started_at,
            succeeded=self.succeeded,
            headless=self.headless,
        )


class StoredTurn(Owned):
    conversation = models.ForeignKey(
        Conversation, models.CASCADE, related_name="turns", db_index=False
    )
    person = models.ForeignKey("people.Person", models.CASCADE, related_name="+", db_index=False)
    # Only where the turn took place in another project than its conversation's.
    project = models.ForeignKey(
        Project, models.SET_NULL, null=True, related_name="+", db_index=False
    )
    position = models.PositiveIntegerField()
    lookup = models.CharField(max_length=32)
    origin = models.CharField(max_length=8)
    status = models.CharField(max_length=10, blank=True)
    at = models.DateTimeField(null=True)
    body = SealedJSON()

    class Meta:
        verbose_name = "turn"
        constraints = [
            models.UniqueConstraint(fields=["person", "lookup"], name="one_turn_per_message"),
            models.UniqueConstraint(fields=["conversation", "position"], name="one_turn_per_place"),
        ]

    def get_absolute_url(self) -> str:
        page = {"turn": self.pk} if self.position >= TURNS_ON_A_PAGE else None
        return reverse(
            "conversation", args=[self.conversation_id], query=page, fragment=f"turn-{self.pk}"
        )

    def value(self) -> Turn:
        columns = (getattr(self, name) for name in _COLUMNS)
        return _turn(self.pk, self.body, *columns)


_COLUMNS = ("lookup", "origin", "status", "at", "project_id")


def _turn(pk: str, body: Any, *columns: Any) -> Turn:
    lookup, origin, status, at, project_id = columns
    call = None
    if status:
        call = ToolCall(body["tool"], body["arguments"], body["output"], CallStatus(status))
    sender, project = body.get("sender", ""), project_id or ""
    return Turn(lookup, Origin(origin), body["text"], at, call, sender, pk, project=project)


def read_stretches(stretches: Sequence[tuple[str, int, int | None]]) -> list[list[Turn]]:
    """For each conversation's id, start and end, the turns between, all in one query."""
    wanted = models.Q(pk__in=[])
    for pk, start, end in stretches:
        before = {} if end is None else {"position__lt": end}
        wanted |= models.Q(conversation=pk, position__gte=start, **before)
    found = defaultdict[str, list[tuple[int, Turn]]](list)
    # Making a row's instance takes longer than opening it.
    field = StoredTurn._meta.get_field("body")
    names = ("conversation", "position", "person", "pk", "body", *_COLUMNS)
    for own, at, person, pk, body, *columns in StoredTurn.objects.filter(wanted).values_list(
        *names
    ):
        found[own].append((at, _turn(pk, field.open_of(person, pk, body), *columns)))
    return [
        [turn for at, turn in sorted(found[pk]) if start <= at and (end is None or at < end)]
        for pk, start, end in stretches
    ]


class TurnTombstone(Owned):
    """A turn of a deleted conversation, remembered so that a watched folder can't bring it back."""

    privacy = Privacy.DERIVED

    lookup = models.CharField(max_length=32)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["person", "lookup"], name="one_tombstone_per_turn")
        ]


class ConversationTombstone(models.Model):
    """A keyed hash of a forgotten conversation's id, for sources that carry no dates."""

    privacy = Privacy.IMPERSONAL

    lookup = models.CharField(max_length=32, primary_key=True)


class Import(Owned):
    """One import of an upload, files or a folder, with what it added and what it left out."""

    # None for a file that a forgotten admin uploads for others.
    person = models.ForeignKey("people.Person", models.CASCADE, null=True, related_name="+")  # type: ignore[assignment]
    label = SealedText()
    # Read by the job. An upload has none: its bytes are in its chunks.
    paths = SealedJSON(default=list)
    agent_name = models.CharField(max_length=64, blank=True)
    # Whether a ``person`` named inside a file is believed.
    trusts_names = models.BooleanField(default=False)
    actor = models.CharField(max_length=48)
    # Shared by the files that were sent together, and by the jobs that they cause.
    batch = models.CharField(max_length=ID_LENGTH, blank=True)
    size = models.BigIntegerField(default=0)
    read = models.BigIntegerField(default=0)
    report = SealedJSON(default=dict)
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)


class Arrival(Owned):
    """A batch of imports added a conversation's turns from ``start`` up to ``end``."""

    privacy = Privacy.DERIVED

    batch = models.CharField(max_length=ID_LENGTH, db_index=True)
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="+")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()

    @classmethod
    def conversations(cls, batch: str) -> models.QuerySet[Conversation]:
        added = cls.objects.filter(batch=batch)
        return Conversation.objects.filter(pk__in=added.values("conversation"))

    @classmethod
    def cited(cls, rows: models.QuerySet[M], batch: str) -> models.QuerySet[M]:
        """Those rows whose ``turn``, in their ``conversation``, came with this batch."""
        added, position = cls.objects.filter(batch=batch), models.OuterRef("turn__position")
        around = added.filter(
            conversation=models.OuterRef("conversation"), start__lte=position, end__gt=position
        )
        return rows.filter(models.Exists(around), conversation__in=added.values("conversation"))


class UploadChunk(Owned):
    """An upload waits for its job here, sealed, and is deleted once it has been read."""

    privacy = Privacy.DERIVED

    person = models.ForeignKey("people.Person", models.CASCADE, null=True, related_name="+")  # type: ignore[assignment]
    upload = models.ForeignKey(Import, models.CASCADE, related_name="chunks")
    position = models.PositiveIntegerField()
    data = SealedBytes()
