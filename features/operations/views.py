from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_safe

from features.operations import conf
from features.operations.metrics import exposition
from foundation.encryption import master
from foundation.errors import SetupError
from foundation.people.models import Keyring


@login_not_required
@require_safe
def readyz(request: HttpRequest) -> HttpResponse:
    """Redis is left out: without it requests are still answered, and their jobs wait."""
    try:
        master.unwrap(bytes(Keyring.objects.get().wrapped_key), master.INSTALLATION)
    except (DatabaseError, Keyring.DoesNotExist):
        return _text("The database can't be used.", 503)
    except SetupError:
        return _text("The master key does not open the database.", 503)
    return _text("ready", 200)


@login_not_required
@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    if not (token := conf.METRICS_TOKEN()):
        return _text(f"Set {conf.METRICS_TOKEN.variable} to switch metrics on.", 404)
    if not constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {token}"):
        refusal = _text(f"Send {conf.METRICS_TOKEN.variable} as a bearer token.", 401)
        refusal["WWW-Authenticate"] = "Bearer"
        return refusal
    return HttpResponse(exposition(), content_type="text/plain; version=0.0.4; charset=utf-8")


def _text(text: str, status: int) -> HttpResponse:
    return HttpResponse(f"{text}\n", content_type="text/plain", status=status)
