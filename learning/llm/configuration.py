"""The LLM in use: the one in the environment, else the one saved on the Settings page."""

import os
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any
from urllib.parse import urlsplit

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from foundation.audit.actors import Actor
from foundation.audit.log import Action
from foundation.conf import Setting
from foundation.errors import ConflictError, InvalidError, SetupError
from foundation.jobs.models import Job, Queue
from learning.llm import command, conf, endpoint, waiting_jobs
from learning.llm.command import Command
from learning.llm.endpoint import Endpoint
from learning.llm.models import Configuration

CONFIGURED = Action("llm.configured", _("Changed the LLM settings"))
AGREED = Action("llm.agreed", _("Let a command be run as the LLM"))

_ROW = "llm"


def is_configured() -> bool:
    """True for a malformed setting too, so that its error is shown on a job and not hidden."""
    return model_is_fixed() or Configuration.objects.exclude(model="", host="").exists()


def model_is_fixed() -> bool:
    return bool(conf.URL() or conf.COMMAND())


def current() -> Endpoint | Command | None:
    if model_is_fixed():
        return command.from_environment() or endpoint.from_environment()
    row = saved()
    if row.host:
        return Command(row.host)
    return Endpoint(row.url, row.model, row.key, row.api) if row.model else None


def is_command() -> bool:
    return _command() is not None


def notice() -> str:
    """What a person has to have seen before a command runs. Empty for any other model."""
    chosen = _command()
    return chosen.notice if chosen else ""


def is_agreed() -> bool:
    """False while the model is a command with which nobody has gone ahead."""
    chosen = _command()
    return chosen is None or saved().agreed == chosen.digest


def _command() -> Command | None:
    with suppress(SetupError):  # The request reports it.
        if isinstance(model := current(), Command):
            return model
    return None


def saved() -> Configuration:
    return Configuration.objects.filter(pk=_ROW).first() or Configuration(
        pk=_ROW, host="", agreed="", stopped=""
    )


def is_fixed(setting: Setting[Any]) -> bool:
    """The environment sets it, so the Settings page can't."""
    return bool(os.environ.get(setting.variable, "").strip())


def budget_is_fixed() -> bool:
    return is_fixed(conf.DAILY_TOKENS)


def context_tokens() -> int:
    """What the model in use takes at once: the prompt and its reply together."""
    if 0 < conf.CONTEXT() < conf.SMALLEST_CONTEXT:
        raise SetupError(
            _("%(setting)s is %(count)s. Set it to %(smallest_context)s or more, or unset it.")
            % {
                "setting": conf.CONTEXT.variable,
                "count": conf.CONTEXT(),
                "smallest_context": conf.SMALLEST_CONTEXT,
            }
        )
    if chosen := conf.CONTEXT() or saved().context_tokens:
        return chosen
    with suppress(SetupError):  # The request reports it.
        if (model := current()) and model.is_local:
            return conf.LOCAL_CONTEXT
    return conf.STRONG_CONTEXT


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
def save(
    *, new: Endpoint | Command | None, daily_tokens: int | None, actor: Actor, **options: object
) -> None:
    """With no model, the saved one and its key are removed. ``options`` are other columns."""
    fields: dict[str, object] = dict.fromkeys(("url", "model", "key", "api", "host"), "")
    if isinstance(new, Command):
        # Only the name is stored, so that no command line can arrive from a browser.
        fields["host"] = new.ready.name if new.ready else ""
    elif new:
        fields |= asdict(new)
    if fields["host"] != saved().host:
        fields["agreed"] = ""
    _update(**fields, **options, daily_tokens=daily_tokens)
    wake()
    CONFIGURED.record(actor, endpoint="set" if new else "none")


def choose(*, name: str, actor: Actor) -> Command:
    """Take a ready setting as the model. Nothing runs until someone goes ahead."""
    if model_is_fixed():
        raise ConflictError(str(_("The environment sets the model, so it can't be chosen here.")))
    chosen = next((ready for ready in command.installed() if ready.line == name), None)
    if chosen is None:
        raise InvalidError(str(_("That is not a ready setting that was found on this computer.")))
    # The context and the strict checks were set for another model.
    options = {"context_tokens": None, "strict": False}
    save(new=chosen, daily_tokens=saved().daily_tokens, actor=actor, **options)
    return chosen


@transaction.atomic
def agree(*, actor: Actor) -> None:
    """A person has seen the estimate and the ``notice``, and goes ahead, or tries again."""
    if (chosen := _command()) and not is_agreed():
        _update(agreed=chosen.digest)
        AGREED.record(actor)
    retry()


def stop(cause: str) -> None:
    """The command is not run again, by any process, until a person asks."""
    _update(stopped=cause)


def wake() -> None:
    _update(stopped="", retried_at=timezone.now())


def retry() -> None:
    """Ask the model again now, for all that has failed or is postponed."""
    wake()
    waiting_jobs.retry_stuck()


def wake_for(job: Job) -> None:
    if job.queue == Queue.LLM:
        wake()


def _update(**fields: object) -> None:
    Configuration.objects.update_or_create(pk=_ROW, defaults=fields)
