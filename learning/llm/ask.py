"""The one way to ask the configured model something."""

import time
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from django.utils import timezone
from django.utils.translation import gettext as _
from pydantic import BaseModel

from foundation.errors import SetupError
from learning.llm import budget, client, conf, configuration
from learning.llm.client import Answer
from learning.llm.command import Command
from learning.llm.configuration import is_configured
from learning.llm.endpoint import Endpoint
from learning.llm.errors import (
    BadRequestError,
    LlmError,
    NotAgreedError,
    RejectedError,
    UnavailableError,
)
from learning.llm.prompts import Prompt
from learning.llm.providers import Request
from learning.llm.structured import T

__all__ = ["Answer", "LlmError", "Prompt", "ask", "is_configured"]

_CHECK = Prompt(Path(__file__).with_name("check_connection.txt"))

_CHECK_SECONDS = 120.0

# A model that has just failed: when, for how long it is left alone, and how it failed.
_resting: dict[Endpoint | Command, tuple[datetime, timedelta, LlmError]] = {}


class _Echo(BaseModel):
    word: str


def ask(
    prompt: Prompt,
    data: Mapping[str, object],
    output: type[T],
    *,
    max_tokens: int = 1024,
    salvage: bool = False,
    cut_short: bool = False,
    quick: bool = False,
) -> Answer[T]:
    """Ask for an ``output``, given the prompt's instructions and untrusted ``data``.

    ``salvage`` accepts the sound entries of a list from a broken reply. With ``cut_short`` that
    also goes for one that ran out of room, which is not asked for again. ``quick`` is for when
    someone is waiting: one short attempt. Raises ``LlmError``. Hold no transaction across this.
    """
    try:
        endpoint = configuration.current()
        request = _request(prompt, data, output, max_tokens)
    except SetupError as error:
        raise RejectedError(str(error)) from None
    if endpoint is None:
        raise RejectedError(_("No LLM is set. Set one on the Settings page."))
    if isinstance(endpoint, Command):
        _let_run(quick)
    _let_rest(endpoint)
    if quick:
        request = replace(request, seconds=conf.QUICK_TIMEOUT())
    send, attempts = partial(budget.send, prompt.name, output), 1 if quick else None
    try:
        return client.complete(
            endpoint,
            request,
            output,
            salvage=salvage,
            cut_short=cut_short,
            attempts=attempts,
            send=send,
        )
    except (UnavailableError, RejectedError) as error:
        if not isinstance(error, BadRequestError):
            _note_failure(endpoint, error)
        raise


def check_connection(endpoint: Endpoint | Command) -> float:
    """The seconds that a structured answer took. The request holds nobody's text."""
    request = _request(_CHECK, {"word": "signoff"}, _Echo, 256)
    request = replace(request, seconds=min(request.seconds, _CHECK_SECONDS))
    started = time.monotonic()
    client.complete(
        endpoint, request, _Echo, attempts=2, send=partial(budget.send, _CHECK.name, _Echo)
    )
    configuration.wake()
    return time.monotonic() - started


def estimate(
    prompt: Prompt, data: Mapping[str, object], output: type[BaseModel], reply: int
) -> int:
    """The tokens that ``ask`` would likely spend, given those of a typical reply."""
    request = client.build(prompt, data, output, reply)
    return budget.likely_tokens(request.system + request.user) + reply


def _request(
    prompt: Prompt, data: Mapping[str, object], output: type[BaseModel], max_tokens: int
) -> Request:
    request = client.build(prompt, data, output, max_tokens)
    return replace(request, context=configuration.context_tokens())


def _let_run(quick: bool) -> None:
    if quick:
        raise BadRequestError(_("A command is not started while an agent waits."))
    if not configuration.is_agreed():
        raise NotAgreedError(
            _("The command has not run yet. Go ahead on the Import page, or with `signoff study`.")
        )
    if cause := configuration.saved().stopped:
        raise RejectedError(cause)


def _note_failure(endpoint: Endpoint | Command, error: LlmError) -> None:
    if isinstance(endpoint, Command) and isinstance(error, RejectedError):
        configuration.stop(str(error))
    else:
        rest = timedelta(seconds=max(conf.REST(), error.retry_after or 0))
        # A copy, since the traceback's frames hold the request's text.
        _resting[endpoint] = timezone.now(), rest, type(error)(str(error))


def _let_rest(endpoint: Endpoint | Command) -> None:
    """A thousand waiting jobs must not each find out for themselves that the model is down."""
    if resting := _resting.get(endpoint):
        failed_at, rest, error = resting
        retried_at = configuration.saved().retried_at
        left = (failed_at + rest - timezone.now()).total_seconds()
        if left > 0 and not (retried_at and retried_at >= failed_at):
            raise type(error)(str(error), retry_after=left)
