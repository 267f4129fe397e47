from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from foundation.people.models import Agent
from foundation.privacy import Privacy


class Role(models.TextChoices):
    ADMIN = "admin", _("Admin")
    REVIEWER = "reviewer", _("Reviewer")
    MEMBER = "member", _("Member")
    AUDITOR = "auditor", _("Auditor")


class Account(models.Model):
    """A login's role. The person whose identifier is its user name is its own."""

    privacy = Privacy.IMPERSONAL

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="account")
    role = models.CharField(max_length=12, choices=Role, default=Role.MEMBER)
    agents = models.ManyToManyField(Agent, related_name="+")
    # A hash of the OIDC issuer and subject that this login is bound to.
    identity = models.CharField(max_length=64, null=True, unique=True)


class SignInLink(models.Model):
    privacy = Privacy.IMPERSONAL

    digest = models.CharField(max_length=64, primary_key=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    expires_at = models.DateTimeField()
