from django.db import models
from django.utils import timezone

from bridge.connect.choices import Choices
from bridge.targets.models import Target
from foundation.encryption.fields import SealedJSON, SealedText
from foundation.people.models import Agent, Owned, Project
from foundation.privacy import Privacy
from foundation.tokens.models import Token
from learning.review.models import Item


class Connection(Owned):
    """All that connecting a host added, so that disconnecting takes back that and no more."""

    host = models.CharField(max_length=32)
    agent = models.ForeignKey(Agent, models.PROTECT, related_name="+")
    targets = models.ManyToManyField(Target, related_name="connections")
    # For each settings file's path, the additions made to it.
    additions = SealedJSON(default=dict)
    token = models.ForeignKey(Token, models.SET_NULL, null=True, related_name="+")
    history_folder = SealedText(default="")
    read_at = models.DateTimeField(null=True)
    # The fields of ``Choices``. Empty for a connection that version 0.1.0 made.
    options = SealedJSON(default=dict)
    # The last day on which the person was told what waits for them.
    noticed_on = models.DateField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["person", "host"], name="connected_once")]

    @property
    def choices(self) -> Choices:
        return Choices(**self.options) if self.options else Choices(repositories=False)

    def tells(self, item: Item) -> bool:
        """Whether its host's hook brings the item to the agent."""
        is_its_own = item.person_id == self.person_id and item.scope_agent_id in (
            None,
            self.agent_id,
        )
        return is_its_own and bool(self.options) and self.host != "cursor"


class Checkout(Owned):
    """Where on this computer a project's repository is, and the connections that deliver there."""

    privacy = Privacy.DERIVED

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    lookup = models.CharField(max_length=32)
    root = SealedText()
    connections = models.ManyToManyField(Connection, related_name="checkouts")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["person", "lookup"], name="checked_out_once")
        ]


class Told(Owned):
    """What one conversation has been given, by ids. Its own id is a keyed hash of that one's."""

    privacy = Privacy.DERIVED

    # For each item its revision, or nothing if it found no room.
    items = SealedJSON(default=dict)
    # The same before the last briefing, in case that one did not arrive.
    earlier = SealedJSON(default=dict)
    # Those of them that were given for one task, and so are never taken back.
    digests = SealedJSON(default=list)
    at = models.DateTimeField(default=timezone.now, db_index=True)


class WatchedFile(Owned):
    """A history file as it was when last read, and what was left out of it."""

    privacy = Privacy.DERIVED

    connection = models.ForeignKey(Connection, models.CASCADE, related_name="files")
    lookup = models.CharField(max_length=32)
    stamp = models.CharField(max_length=96)
    has_problems = models.BooleanField(default=False)
    problems = SealedJSON(default=list)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["connection", "lookup"], name="watched_once")
        ]
