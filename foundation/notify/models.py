from django.db import models
from django.utils import timezone

from foundation.encryption.fields import SealedText
from foundation.notify.events import Event
from foundation.people.models import Sealed
from foundation.privacy import Privacy


class Channel(Sealed):
    """Somewhere to send to. Its URL holds a credential, so it is sealed and never shown again."""

    privacy = Privacy.IMPERSONAL

    url = SealedText()
    service = models.CharField(max_length=64)
    label = SealedText(default="")
    events = models.JSONField(default=list)
    created_at = models.DateTimeField(default=timezone.now)
    sent_at = models.DateTimeField(null=True)
    # Why the last attempt failed. Empty if it did not.
    error = SealedText(default="")

    def __str__(self) -> str:
        return f"{self.service} ({self.label})" if self.label else self.service


class Notice(Sealed):
    """The counts of one event that a channel has yet to be told."""

    privacy = Privacy.IMPERSONAL

    channel = models.ForeignKey(Channel, models.CASCADE, related_name="notices")
    event = models.CharField(max_length=16, choices=Event)
    counts = models.JSONField(default=dict)
    sent_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["channel", "event"], name="one_notice_per_event")
        ]
