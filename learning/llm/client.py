"""Get one structured answer from a model, through its faults. Needs no database."""

import json
import random
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Generic

from django.utils.translation import gettext as _
from pydantic import BaseModel

from learning.llm import conf, faults, prompts, structured, transport
from learning.llm.command import Command
from learning.llm.endpoint import Endpoint
from learning.llm.errors import (
    BadRequestError,
    LlmError,
    NoRouteError,
    UnavailableError,
    UnusableReplyError,
)
from learning.llm.providers import Dialect, Reply, Request
from learning.llm.structured import T

Send = Callable[[Any, Request, Dialect], Reply]

_REMINDER = "\n\nYour last reply could not be read. Reply with the JSON object alone."
_GROWTH = 3
# For a model that reasoned until it had no room left to answer.
_REASONING_ROOM = 4096

_dialects: dict[Endpoint, Dialect] = {}


@dataclass(frozen=True, slots=True)
class Answer(Generic[T]):
    """``whole`` is false for what was salvaged from a cut-off or partly malformed reply."""

    value: T
    whole: bool = True


def build(
    prompt: prompts.Prompt, data: Mapping[str, object], output: type[BaseModel], max_tokens: int
) -> Request:
    schema = structured.schema_of(output)
    # The schema is spelled out too, since some servers accept the parameter and ignore it.
    shape = (
        f"Reply with one JSON object of this schema: {json.dumps(schema, separators=(',', ':'))}"
    )
    system = "\n\n".join((prompt.text(), shape, prompts.GUARD))
    allowance = max_tokens + conf.THINKING_TOKENS()
    return Request(system, prompts.wrap(data), schema, allowance, conf.TIMEOUT())


def complete(
    endpoint: Endpoint | Command,
    request: Request,
    output: type[T],
    *,
    salvage: bool = False,
    cut_short: bool = False,
    attempts: int | None = None,
    send: Send = transport.send,
) -> Answer[T]:
    """Raises ``LlmError`` rather than return an empty value for a failure."""
    attempts = attempts or conf.ATTEMPTS()
    salvaged: Answer[T] | None = None
    for attempt in range(attempts):
        try:
            reply = _negotiated(endpoint, request, send)
        except LlmError as error:
            if salvaged:
                return salvaged
            time.sleep(_pause(error, attempt, attempts))
            continue
        parsed = None if reply.refused else structured.parse(reply.text, output)
        if parsed and parsed[1]:
            return Answer(parsed[0])
        if parsed and salvage:
            if salvaged or cut_short or not reply.cut_off:
                return Answer(parsed[0], whole=False)
            salvaged = Answer(parsed[0], whole=False)
        if reply.cut_off:
            more = 0 if "{" in reply.text else _REASONING_ROOM
            request = replace(request, max_tokens=request.max_tokens * _GROWTH + more)
        elif not request.system.endswith(_REMINDER):
            request = replace(request, system=request.system + _REMINDER)
    if salvaged:
        return salvaged
    raise UnusableReplyError(_complaint(endpoint.model, reply))


def _negotiated(endpoint: Endpoint | Command, request: Request, send: Send) -> Reply:
    if isinstance(endpoint, Command):
        return send(endpoint, request, Dialect())
    dialect = _dialects.get(endpoint) or Dialect.first_for(endpoint)
    while True:
        try:
            reply = send(endpoint, request, dialect)
        except NoRouteError:
            # A gateway in front of Ollama may offer only the OpenAI-compatible route.
            if not dialect.native or endpoint.api:
                raise
            dialect = replace(dialect, native=False)
        except BadRequestError as error:
            plainer = dialect.without(error.detail.lower())
            if plainer is None:
                raise
            dialect = plainer
        else:
            is_cut = _prompt_was_cut(endpoint, request, dialect, reply)
            if reply.by_ollama and dialect.native is None:
                dialect = replace(dialect, native=True)
                if is_cut or reply.cut_off:
                    continue
            _dialects[endpoint] = dialect
            if is_cut:
                raise faults.too_long(endpoint)
            return reply


def _prompt_was_cut(endpoint: Endpoint, request: Request, dialect: Dialect, reply: Reply) -> bool:
    """A local server may cut a prompt to its context, and tell only by its count of tokens."""
    counted = reply.tokens_in or 0
    if dialect.native:
        return counted >= request.context
    if counted < conf.SMALLEST_CONTEXT - 1 or not (reply.by_ollama or endpoint.is_local):
        return False
    characters_per_token = len(request.system + request.user) / counted
    # Contexts are powers of two, and no tokenizer averages eight characters a token.
    if counted.bit_count() == 1:
        return reply.by_ollama or characters_per_token > 4
    return characters_per_token > 8


def _pause(error: LlmError, attempt: int, attempts: int) -> float:
    """Seconds until the next request. Raises the error if there is to be none."""
    asked = error.retry_after or 0.0
    if not isinstance(error, UnavailableError) or attempt + 1 == attempts:
        raise error
    if asked > conf.LONGEST_WAIT():
        raise error
    return max(asked, conf.BACKOFF() * 2.0**attempt * random.uniform(0.75, 1.25))


def _complaint(model: str, reply: Reply) -> str:
    if reply.refused:
        return _("%s refused to read the text. Retry, or choose another model.") % model
    if reply.cut_off:
        return _("%(model)s was cut off before it had answered. Raise %(setting)s.") % {
            "model": model,
            "setting": conf.THINKING_TOKENS.variable,
        }
    return (
        _("%s did not answer in the JSON that was asked for. Retry, or choose another model.")
        % model
    )
