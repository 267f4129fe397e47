from django.db import models
from django.utils import timezone
from pydantic import BaseModel

from conversations.models import Conversation, StoredTurn
from conversations.turn_text import text_of
from foundation.encryption.fields import SealedBytes, SealedJSON, SealedText
from foundation.people.models import Agent, Owned, Project
from foundation.privacy import Privacy
from learning.review.citations import Citation
from learning.review.kinds import kind_named
from learning.review.models import Item


class Quote(Owned):
    """A span of a turn. Its person is whoever said it."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="+")
    turn = models.ForeignKey(StoredTurn, models.CASCADE, related_name="+")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()

    class Meta:
        abstract = True

    @property
    def quote(self) -> str:
        return text_of(self.turn.value())[self.start : self.end]

    @property
    def citation(self) -> Citation:
        return Citation(self.turn_id, self.quote)


class KeptNote(Owned):
    """A verified note that is no proposal: it waits for more support, or is ``told`` already."""

    kind = models.CharField(max_length=24)
    data = SealedJSON()
    # Where it was learned, which is also where it applies unless it is for ``everywhere``.
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="+")
    everywhere = models.BooleanField(default=False)
    agent = models.ForeignKey(Agent, models.PROTECT, null=True, related_name="+")
    told = models.BooleanField(default=False)
    # A keyed hash of the instructions that held it.
    told_by = models.CharField(max_length=32, blank=True)
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name = "note"

    @property
    def payload(self) -> BaseModel:
        found: BaseModel = kind_named(self.kind).payload.model_validate(self.data)
        return found


class NoteQuote(Quote):
    note = models.ForeignKey(KeptNote, models.CASCADE, related_name="quotes")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["note", "turn"], name="noted_once")]


class OpenPacket(Owned):
    """A packet that was handed to a person's agent, kept as it is until the answer comes."""

    privacy = Privacy.DERIVED

    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="+")
    body = SealedJSON()
    created_at = models.DateTimeField(default=timezone.now)


class InstructionFile(Owned):
    """What an agent had been told, given by hand. With no project, it holds in all of them."""

    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="+")
    name = SealedText()
    text = SealedText()


class Sentences(Owned):
    """A conversation's typed requests as (turn, start, end, text, terms), and a vector for each."""

    privacy = Privacy.DERIVED

    conversation = models.OneToOneField(Conversation, models.CASCADE, related_name="sentences")
    typed_turns = models.PositiveIntegerField()
    # Whether a role-play was going on after those turns.
    playing = models.BooleanField(default=False)
    # Whose vectors they are. Empty if no model could be had.
    model = models.CharField(max_length=200, blank=True)
    spans = SealedJSON()
    vectors = SealedBytes()
    grouped = models.BooleanField(default=False)

    class Meta:
        verbose_name_plural = "sentences"


class Repeat(Owned):
    """A request that recurs. Once it is ``settled``, by a rule or a dismissal, it is kept as is."""

    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="+")
    conversation_count = models.PositiveIntegerField()
    settled = models.BooleanField(default=False)
    item = models.ForeignKey(Item, models.SET_NULL, null=True, related_name="+")


class RepeatQuote(Quote):
    """The one of ``rank`` 0 is the most typical, and words the repeat."""

    repeat = models.ForeignKey(Repeat, models.CASCADE, related_name="quotes")
    rank = models.PositiveIntegerField()

    class Meta:
        ordering = ["rank"]


class Leftover(Owned):
    """A proposal that was pending when release 0.1.0 was upgraded. One that today's reading
    would make too loses this row when it is ``judged``."""

    privacy = Privacy.DERIVED

    item = models.OneToOneField(Item, models.CASCADE, related_name="leftover")
    judged = models.BooleanField(default=False)
