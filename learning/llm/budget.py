"""The daily token budget. Each request reserves the most it could cost, and then settles."""

import json
from datetime import UTC, date, datetime, time, timedelta

from django.db import transaction
from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext as _
from pydantic import BaseModel

from learning.llm import configuration, structured, transport
from learning.llm.command import Command
from learning.llm.endpoint import Endpoint
from learning.llm.errors import BudgetError, LlmError, NoReplyError, OverdueError
from learning.llm.models import Day, Usage
from learning.llm.providers import Dialect, Reply, Request

_FRAMING_TOKENS = 64
# Reservations come back as requests settle, so a refusal need not last the whole day.
_LOOK_AGAIN = timedelta(hours=1)


def today() -> date:
    return timezone.localdate(timezone=timezone.get_default_timezone())


def charged_today() -> int:
    return Day.objects.filter(date=today()).values_list("charged", flat=True).first() or 0


def likely_tokens(text: str) -> int:
    """About four characters of English make a token, and about one of Chinese."""
    ascii_count = len(text.encode("ascii", "ignore"))
    return ascii_count // 4 + len(text) - ascii_count


def ceiling(request: Request) -> int:
    """No tokenizer makes more tokens than there are bytes, so a request can't cost more."""
    sent = request.system + request.user + json.dumps(request.schema)
    return len(sent.encode()) + _FRAMING_TOKENS + request.max_tokens


def send(
    prompt: str,
    output: type[BaseModel],
    endpoint: Endpoint | Command,
    request: Request,
    dialect: Dialect,
) -> Reply:
    day, reserved = today(), ceiling(request)
    _reserve(day, reserved)
    likely_in = likely_tokens(request.system + request.user)
    try:
        reply = transport.send(endpoint, request, dialect)
    except LlmError as error:
        # A request that timed out may still have been answered in full, and billed.
        is_lost = isinstance(error, NoReplyError | OverdueError)
        spent = (likely_in, request.max_tokens) if is_lost else (0, 0)
        _settle(day, prompt, reserved, *spent, failed=True)
        raise
    likely_out = request.max_tokens if reply.cut_off else likely_tokens(reply.text)
    spent = (reply.tokens_in or likely_in, reply.tokens_out or likely_out)
    failed = reply.refused or structured.parse(reply.text, output) is None
    _settle(day, prompt, reserved, *spent, failed=failed)
    return reply


def _reserve(day: date, tokens: int) -> None:
    limit = configuration.daily_tokens()
    Day.objects.bulk_create([Day(date=day)], ignore_conflicts=True)
    with_room = Day.objects.filter(date=day, charged__lte=limit - tokens)
    if with_room.update(charged=F("charged") + tokens):
        return
    midnight = datetime.combine(day + timedelta(days=1), time(), timezone.get_default_timezone())
    raise BudgetError(
        _(
            "What is left of today's budget of %(limit)s tokens does not cover a request that "
            "could cost %(tokens)s. Wait until tomorrow, or raise the budget."
        )
        % {"limit": f"{limit:,}", "tokens": f"{tokens:,}"},
        retry_after=min(midnight.astimezone(UTC) - timezone.now(), _LOOK_AGAIN).total_seconds(),
    )


@transaction.atomic
def _settle(
    day: date, prompt: str, reserved: int, tokens_in: int, tokens_out: int, *, failed: bool
) -> None:
    Day.objects.filter(date=day).update(charged=F("charged") + (tokens_in + tokens_out - reserved))
    Usage.objects.bulk_create([Usage(date=day, prompt=prompt)], ignore_conflicts=True)
    Usage.objects.filter(date=day, prompt=prompt).update(
        requests=F("requests") + 1,
        failures=F("failures") + int(failed),
        tokens_in=F("tokens_in") + tokens_in,
        tokens_out=F("tokens_out") + tokens_out,
    )
