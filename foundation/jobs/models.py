from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from foundation.encryption.fields import SealedText
from foundation.ids import ID_LENGTH
from foundation.people.models import Person, Sealed
from foundation.privacy import Privacy


class Queue(models.TextChoices):
    """Each has its own runners, so that slow work never delays a delivery or an erasure."""

    DEFAULT = "default"
    EXTRACT = "extract"
    LLM = "llm"


class JobState(models.TextChoices):
    QUEUED = "queued", _("Waiting")
    RUNNING = "running", _("Running")
    DONE = "done", _("Done")
    FAILED = "failed", _("Failed")


class Job(Sealed):
    privacy = Privacy.PERSONAL

    person = models.ForeignKey(Person, models.CASCADE, null=True, related_name="+")
    name = models.CharField(max_length=64)
    arguments = models.JSONField(default=dict)
    queue = models.CharField(max_length=16, choices=Queue)
    dedupe_key = models.CharField(max_length=64)
    # The command that caused the job and waits for it.
    batch = models.CharField(max_length=ID_LENGTH, blank=True)
    state = models.CharField(max_length=16, choices=JobState, default=JobState.QUEUED)
    run_after = models.DateTimeField(default=timezone.now)
    attempts = models.PositiveIntegerField(default=0)
    lease = models.CharField(max_length=ID_LENGTH, blank=True)
    lease_until = models.DateTimeField(null=True)
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(default=0)
    note = SealedText(default="")
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["dedupe_key", "state"],
                condition=Q(state__in=["queued", "running"]),
                name="one_waiting_and_one_running",
            )
        ]
        indexes = [
            models.Index(fields=["state", "queue", "run_after"]),
            models.Index(fields=["dedupe_key", "state"]),
            models.Index(fields=["batch", "state"]),
            models.Index(fields=["-created_at"]),
        ]

    def progress(self, done: int, total: int) -> None:
        Job.objects.filter(pk=self.pk).update(done=done, total=total)


class Schedule(models.Model):
    """When a recurring job was last due."""

    privacy = Privacy.IMPERSONAL

    name = models.CharField(max_length=64, primary_key=True)
    last_due = models.DateTimeField()


class Runner(models.Model):
    """A server or worker that has lately said that it runs a queue's jobs."""

    privacy = Privacy.IMPERSONAL

    queue = models.CharField(max_length=16, primary_key=True, choices=Queue)
    seen_at = models.DateTimeField()
