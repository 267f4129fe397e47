"""Single sign-on through an OpenID Connect provider."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _

from foundation.accounts import conf, users
from foundation.accounts.models import Account, Role
from foundation.errors import ForbiddenError, NotFoundError, SetupError

TIMEOUT_SECONDS = 10


def begin(request: HttpRequest) -> HttpResponse:
    callback = request.build_absolute_uri(reverse("oidc-callback"))
    with _provider() as provider:
        response: HttpResponse = provider.authorize_redirect(request, callback)
    return response


def finish(request: HttpRequest) -> User:
    with _provider() as provider:
        token = provider.authorize_access_token(request)
        if not (claims := token.get("userinfo")):
            raise ForbiddenError(_("The provider did not say who you are."))
        is_thin = not {"email", "email_verified"} <= claims.keys()
        if is_thin and provider.load_server_metadata().get("userinfo_endpoint"):
            claims = _completed(claims, provider.userinfo(token=token))
    user = _user_for(claims)
    if not user.is_active:
        raise ForbiddenError(_("This account is switched off. Ask an admin."))
    return user


def _completed(claims: Mapping[str, Any], userinfo: Mapping[str, Any]) -> dict[str, Any]:
    """A provider may keep the address for its UserInfo endpoint (OIDC Core 5.4), whose answer
    counts only if it is about the ID token's subject (5.3.2)."""
    if userinfo.get("sub") != claims["sub"]:
        raise ForbiddenError(_("The provider did not say who you are."))
    # Both from one answer, or one address could borrow the verification of another.
    return {**claims, **{name: userinfo.get(name, "") for name in ("email", "email_verified")}}


@transaction.atomic
def _user_for(claims: Mapping[str, Any]) -> User:
    """A verified address finds its user once. From then on only the same subject does."""
    identity = hashlib.sha256(f"{claims['iss']} {claims['sub']}".encode()).hexdigest()
    if account := Account.objects.filter(identity=identity).first():
        return account.user
    address = str(claims.get("email", ""))
    if "@" not in address or claims.get("email_verified") not in (True, "true"):
        raise ForbiddenError(_("The provider gave no verified e-mail address for you."))
    user = users.find_user(address)
    if user is None and conf.OIDC_OPEN():
        user = users.create_user(name=address, role=Role.MEMBER)
    if user is None or not Account.objects.filter(user=user, identity=None).update(
        identity=identity
    ):
        raise ForbiddenError(_("%s has no invitation. Ask an admin for one.") % address)
    return user


@contextmanager
def _provider() -> Iterator[Any]:
    if not conf.OIDC_ISSUER():
        raise NotFoundError(_("Single sign-on is not set up."))
    from authlib.common.errors import AuthlibBaseError
    from authlib.integrations.django_client import OAuth
    from joserfc.errors import JoseError

    options = {"scope": "openid email", "code_challenge_method": "S256"}
    try:
        yield OAuth().register(
            "provider",
            client_id=conf.OIDC_CLIENT_ID(),
            client_secret=conf.OIDC_CLIENT_SECRET(),
            server_metadata_url=f"{conf.OIDC_ISSUER().rstrip('/')}/.well-known/openid-configuration",
            client_kwargs={**options, "default_timeout": TIMEOUT_SECONDS},
        )
    except (AuthlibBaseError, JoseError) as error:
        raise ForbiddenError(_("The sign-in was refused (%s). Try again.") % error.error) from None
    except OSError as error:
        raise SetupError(
            _("The sign-in provider can't be reached (%s). Check SIGNOFF_OIDC_ISSUER.")
            % type(error).__name__
        ) from None
