from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from foundation.encryption.fields import SealedText
from foundation.people.models import Agent, Person, Sealed
from foundation.privacy import Privacy


class TokenScope(models.TextChoices):
    """What an agent's token may do beyond reading approved items and proposing."""

    SEARCH = "search", _("Search conversations")
    STUDY = "study", _("Study the current project's conversations")
    STUDY_ALL = "study-all", _("Study the conversations of every project")


class Token(Sealed):
    """An agent's or a user's. One that is bound to a person is erased with them."""

    privacy = Privacy.PERSONAL
    not_exported = ("digest",)

    digest = models.CharField(max_length=64, unique=True)
    # Its last characters, by which its holder can tell it from the others.
    ending = models.CharField(max_length=4)
    label = SealedText(default="")
    agent = models.ForeignKey(Agent, models.CASCADE, null=True, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    person = models.ForeignKey(Person, models.CASCADE, null=True, related_name="+")
    scopes = models.JSONField(default=list)
    created_at = models.DateTimeField(default=timezone.now)
    used_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(agent=None, user__isnull=False) | Q(user=None, agent__isnull=False),
                name="an_agents_or_a_users",
            )
        ]
