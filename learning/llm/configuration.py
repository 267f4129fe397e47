"""The LLM in use: the one in the environment, else the one saved on the Settings page."""

import os
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any
from urllib.parse import urlsplit

from django.db import transaction
from django.utils.translation import gettext_lazy as _

from learning.audit.actors import Actor
from learning.audit.log import Action
from learning.conf import Setting
from learning.errors import SetupError
from learning.llm import conf, endpoint
from learning.llm.endpoint import Endpoint
from learning.llm.models import Configuration

CONFIGURED = Action("llm.configured", _("Changed the LLM settings"))

LOCAL_CONTEXT = 8_192
STRONG_CONTEXT = 128_000
SMALLEST_CONTEXT = 2_048

_ROW = "llm"


def is_configured() -> bool:
    """True for a malformed setting too, so that its error is shown on a job and not hidden."""
    return bool(conf.URL()) or Configuration.objects.exclude(model="").exists()


def current() -> Endpoint | None:
    if conf.URL():
        return endpoint.from_environment()
    row = saved()
    return Endpoint(row.url, row.model, row.key, row.api) if row.model else None


def saved() -> Configuration:
    return Configuration.objects.filter(pk=_ROW).first() or Configuration(pk=_ROW)


def is_fixed(setting: Setting[Any]) -> bool:
    """The environment sets it, so the Settings page can't."""
    return bool(os.environ.get(setting.variable, "").strip())


def budget_is_fixed() -> bool:
    return is_fixed(conf.DAILY_TOKENS)


def context_tokens() -> int:
    """What the model in use takes at once: the prompt and its reply together."""
    if 0 < conf.CONTEXT() < SMALLEST_CONTEXT:
        raise SetupError(
            f"{conf.CONTEXT.variable} is {conf.CONTEXT()}. Set it to {SMALLEST_CONTEXT} or more, "
            "or unset it."
        )
    if chosen := conf.CONTEXT() or saved().context_tokens:
        return chosen
    with suppress(SetupError):  # The request reports it.
        if (model := current()) and model.is_local:
            return LOCAL_CONTEXT
    return STRONG_CONTEXT


def is_strict() -> bool:
    """Whether the model's notes are also held to the rules that a small model needs."""
    return conf.STRICT() if is_fixed(conf.STRICT) else saved().strict


def daily_tokens() -> int:
    chosen = None if budget_is_fixed() else saved().daily_tokens
    return conf.DAILY_TOKENS() if chosen is None else chosen


def with_saved_key(new: Endpoint) -> Endpoint:
    """A blank key keeps the saved one, but only for the same server: no other may be sent it."""
    row = saved()
    same_server = urlsplit(row.url)[:2] == urlsplit(new.url)[:2]
    return replace(new, key=row.key) if same_server and not new.key else new


@transaction.atomic
def save(*, new: Endpoint | None, daily_tokens: int | None, actor: Actor) -> None:
    """With no endpoint, the saved one and its key are removed."""
    fields = asdict(new) if new else dict.fromkeys(("url", "model", "key", "api"), "")
    Configuration.objects.update_or_create(
        pk=_ROW, defaults={**fields, "daily_tokens": daily_tokens}
    )
    CONFIGURED.record(actor, endpoint="set" if new else "none")
