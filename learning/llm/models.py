from django.db import models

from conversations.models import Conversation
from foundation.encryption.fields import SealedText
from foundation.ids import ID_LENGTH
from foundation.people.models import Owned, Sealed
from foundation.privacy import Privacy


class Configuration(Sealed):
    """The single row that the Settings page writes."""

    privacy = Privacy.IMPERSONAL

    # Some gateways take a key in the address.
    url = SealedText(default="")
    model = models.CharField(max_length=200, blank=True)
    key = SealedText(default="")
    api = models.CharField(max_length=16, blank=True)
    # The name of a ready setting, never a command line.
    host = models.CharField(max_length=32, blank=True, db_default="")
    daily_tokens = models.BigIntegerField(null=True)
    context_tokens = models.PositiveIntegerField(null=True)
    strict = models.BooleanField(default=False, db_default=False)
    # A digest of the command with which a person has gone ahead, and why it has stopped since.
    agreed = models.CharField(max_length=64, blank=True, db_default="")
    stopped = models.TextField(blank=True, db_default="")
    # When a person last asked for another try. It ends a model's rest in every process.
    retried_at = models.DateTimeField(null=True)


class Day(models.Model):
    """``charged`` is what was spent, and the most that the requests in flight could cost."""

    privacy = Privacy.IMPERSONAL

    date = models.DateField(primary_key=True)
    charged = models.BigIntegerField(default=0)


class Usage(models.Model):
    """One day's requests with one prompt."""

    privacy = Privacy.IMPERSONAL

    date = models.DateField()
    prompt = models.CharField(max_length=64)
    requests = models.PositiveIntegerField(default=0)
    failures = models.PositiveIntegerField(default=0)
    tokens_in = models.BigIntegerField(default=0)
    tokens_out = models.BigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["date", "prompt"], name="one_usage_a_day")]


class Hold(Owned):
    """A conversation that the LLM does not read until someone has seen the estimate."""

    privacy = Privacy.DERIVED

    conversation = models.OneToOneField(Conversation, models.CASCADE, related_name="+")
    # The import that brought it, which releases it if the whole is small; or the job that failed.
    run = models.CharField(max_length=ID_LENGTH, blank=True, db_index=True)


def is_held(conversation_id: str) -> bool:
    """Nothing of a held conversation may be sent to the model, by any job."""
    return Hold.objects.filter(conversation=conversation_id).exists()
