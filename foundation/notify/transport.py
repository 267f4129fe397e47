"""The only module that talks to Apprise."""

import logging
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from django.utils.translation import gettext as _

from foundation.errors import InvalidError, SetupError

# Apprise tells why a message failed only through a logger that all threads share.
_one_at_a_time = threading.Lock()

# These bots refuse a message with status 200 and an ``errcode``, which Apprise does not read.
_QUIET_REFUSERS = ("apprise.plugins.wecombot", "apprise.plugins.dingtalk")


class SendError(SetupError):
    """The service could not be reached, or did not take the message."""


def service_of(url: str) -> str:
    """The name of the service that an Apprise URL stands for. Nothing is sent."""
    with _one_at_a_time:
        return str(_plugin(url).service_name)


def send(url: str, title: str, body: str) -> None:
    import apprise

    capture: Any = apprise.LogCapture
    with _one_at_a_time, capture(level=logging.WARNING, fmt="%(message)s") as log:
        plugin = _plugin(url)
        with _refusals_raised(type(plugin).__module__):
            sender = apprise.Apprise(plugin)
            sent = sender.notify(title=title, body=body, body_format=apprise.NotifyFormat.TEXT)
        if not sent:
            causes = log.getvalue().strip().splitlines()
            raise SendError(causes[0][:300] if causes else _("The service did not accept it."))


class _Recorder:
    """Stands in for ``requests`` in one plugin's module, since Apprise gives no reply back."""

    def __init__(self, requests: Any) -> None:
        self.requests = requests
        self.replies: list[Any] = []

    def __getattr__(self, name: str) -> Any:
        return getattr(self.requests, name)

    def post(self, *arguments: Any, **options: Any) -> Any:
        self.replies.append(self.requests.post(*arguments, **options))
        return self.replies[-1]


@contextmanager
def _refusals_raised(module_name: str) -> Iterator[None]:
    if module_name not in _QUIET_REFUSERS:
        yield
        return
    module: Any = sys.modules[module_name]
    recorder = module.requests = _Recorder(module.requests)
    try:
        yield
    finally:
        module.requests = recorder.requests
    for reply in recorder.replies:
        code = cause = None
        with suppress(ValueError, TypeError):
            code, cause = map(dict(reply.json()).get, ("errcode", "errmsg"))
        if code not in (None, 0, "0"):
            refusal = _("The service refused it, with code %(code)s: %(cause)s.")
            raise SendError((refusal % {"code": code, "cause": cause})[:300])


def _plugin(url: str) -> Any:
    import apprise

    # Its complaints about a URL repeat the URL, credential and all.
    logging.getLogger("apprise").propagate = False
    asset = apprise.AppriseAsset(app_id="Signoff", app_desc="Signoff", async_mode=False)
    asset.image_url_mask = asset.image_url_logo = asset.app_url = ""
    plugin = apprise.Apprise.instantiate(url, asset=asset) if url.isprintable() else None
    if plugin is None:
        raise InvalidError(
            _(
                "That is not a complete Apprise URL. It looks like slack://TOKEN/#channel, "
                "tgram://TOKEN/CHAT or mailtos://USER:PASSWORD@example.com."
            )
        )
    return plugin
