from django.db import models
from django.utils import timezone

from foundation.people.models import Owned
from foundation.privacy import Privacy
from learning.review.models import Decision, Item


class CuratorRun(Owned):
    """A run's report. ``moves`` holds ids, states and counts, and ``decision`` undoes them."""

    at = models.DateTimeField(default=timezone.now, db_index=True)
    examined = models.PositiveIntegerField()
    moves = models.JSONField()
    decision = models.ForeignKey(Decision, models.SET_NULL, null=True, related_name="+")

    @property
    def can_roll_back(self) -> bool:
        return self.decision is not None and not self.decision.undone


class LastHandout(Owned):
    """When an item was last given to an agent. The handouts themselves are kept only for days."""

    privacy = Privacy.DERIVED

    item = models.OneToOneField(Item, models.CASCADE, related_name="+")
    at = models.DateTimeField()
