"""One-time sign-in links. Whoever can run the command line may have one."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from foundation.accounts import conf
from foundation.accounts.models import Account, Role, SignInLink
from foundation.people.models import ME


@transaction.atomic
def owner() -> User:
    """The installation's first admin, who has no password until they set one."""
    user = User.objects.filter(username=ME).first() or User.objects.create_user(ME)
    Account.objects.get_or_create(user=user, defaults={"role": Role.ADMIN})
    return user


def new_link(user: User, lifetime: timedelta | None = None) -> str:
    """The link's path."""
    secret = secrets.token_urlsafe(24)
    now = timezone.now()
    SignInLink.objects.filter(expires_at__lt=now).delete()
    lifetime = lifetime or timedelta(minutes=conf.LINK_MINUTES())
    SignInLink.objects.create(digest=_digest(secret), user=user, expires_at=now + lifetime)
    return reverse("sign-in-link", args=[secret])


@transaction.atomic
def redeem(secret: str) -> User | None:
    links = SignInLink.objects.filter(
        digest=_digest(secret), expires_at__gt=timezone.now(), user__is_active=True
    )
    link = links.select_related("user").first()
    if link is None or not links.delete()[0]:
        return None
    return link.user


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
