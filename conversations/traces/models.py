from django.db import models
from django.utils import timezone

from foundation.encryption.fields import SealedJSON, SealedText
from foundation.people.models import Agent, Person, Sealed
from foundation.privacy import Privacy


class TracePiece(Sealed):
    """Spans that wait for the rest of their trace. They have no person until a span names one.

    Once an unfinished trace is stored, its spans stay a while in one row that has ``conversation``.
    """

    privacy = Privacy.DERIVED

    person = models.ForeignKey(Person, models.CASCADE, null=True, related_name="+")
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="+")
    trace = models.CharField(max_length=32, db_index=True)
    spans = SealedJSON(default=list)
    conversation = SealedText(default="")
    created_at = models.DateTimeField(default=timezone.now)
