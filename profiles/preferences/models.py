from django.db import models
from django.utils import timezone

from foundation.people.models import Owned


class StandingDecision(Owned):
    """While this row exists, a plain standing instruction of this type is activated unasked."""

    type = models.CharField(max_length=24)
    made_by = models.CharField(max_length=48)
    made_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["person", "type"], name="one_standing_decision_per_type"
            )
        ]
