"""What each provider means by an error, and whether waiting will cure it."""

import json
import re
from typing import Any

from django.utils.translation import gettext as _

from learning.llm import conf
from learning.llm.endpoint import Endpoint
from learning.llm.errors import (
    BadRequestError,
    LlmError,
    NoRouteError,
    RejectedError,
    UnavailableError,
    UnusableReplyError,
)

MAX_DETAIL = 300

# Providers report these as a 429, a 400 or even a 200. The numbers are GLM's and MiniMax's.
_NO_CREDIT_CODES = ("1113", "1008")
_NO_CREDIT = re.compile(r"insufficient_quota|billing_error|credit.balance|credits are depleted")
_SPENDING_LIMIT = re.compile(
    r"(?:spend|usage)_limit_(?:exceeded|reached)|API usage limits|spending cap"
)
_WRONG_KEY = re.compile(r"API_KEY_INVALID|API key (?:not valid|expired)|pass a valid API key")
_TOO_LONG = re.compile(r"context[ _](?:length|size|window)|prompt is too long|input token count")
_FILTERED = ("content_filter", "content_policy_violation", "1301", "1026", "1027")
_MINIMAX_STATUS = {"1002": 429, "1004": 401, "2049": 401, "2013": 400, "1039": 429}
# Gemini gives the wait in the body, and may give seconds for a quota that lasts all day.
_RETRY_DELAY = re.compile(r'"retryDelay": "(\d{1,5}(?:\.\d+)?)s"')
_DAILY_QUOTA = re.compile(r'"quotaId": "\w*PerDay')
_HOUR = 3600.0


def explained(
    endpoint: Endpoint, status: int, error: dict[str, Any], retry_after: float | None
) -> LlmError:
    said = next(filter(None, map(error.get, ("message", "status_msg", "error", "detail"))), "")
    detail = f"{said} {error.get('param') or ''}".strip()
    detail = (detail.replace(endpoint.key, "…") if endpoint.key else detail)[:MAX_DETAIL]
    code = str(error.get("code") or error.get("status_code") or error.get("type") or "")
    name = str(error.get("status") or code)
    named = f", {name}" if re.fullmatch(r"[a-z_]{3,40}|[A-Z_]{3,40}|\d{4}", name) else ""
    values = {"host": endpoint.host, "model": endpoint.model, "cause": f"(HTTP {status}{named})"}
    whole = json.dumps(error)
    if status == 200:
        status = int(code) if re.fullmatch(r"[45]\d\d", code) else _MINIMAX_STATUS.get(code, 500)
    if code in _FILTERED:
        message = _("The content filter at %(host)s refused the text %(cause)s.")
        return UnusableReplyError(message % values)
    if _SPENDING_LIMIT.search(whole):
        message = _(
            "The account at %(host)s has reached a spending limit %(cause)s. Raise it, then retry."
        )
    elif status == 402 or code in _NO_CREDIT_CODES or _NO_CREDIT.search(whole):
        message = _("The account at %(host)s is out of credit %(cause)s. Top it up, then retry.")
    elif status in (401, 403) or _WRONG_KEY.search(whole):
        message = _("%(host)s did not accept the key %(cause)s. Correct the key, then retry.")
    elif name == "FAILED_PRECONDITION":
        message = _("%(host)s does not serve this account or region %(cause)s. Check its billing.")
    elif status in (404, 405) or 300 <= status < 400:
        message = _("%(host)s has no model %(model)s at this URL %(cause)s. Check both.")
        return NoRouteError(message % values, detail=detail)
    elif status in (408, 409, 425, 429) or status >= 500:
        message, wait = _passing(status, whole, retry_after)
        return UnavailableError(message % values, retry_after=wait, detail=detail)
    elif _TOO_LONG.search(whole):
        return too_long(endpoint)
    else:
        message = _(
            "%(host)s refused the request %(cause)s. Check the model's name and context size."
        )
        return BadRequestError(message % values, detail=detail)
    return RejectedError(message % values, detail=detail)


def _passing(status: int, whole: str, wait: float | None) -> tuple[str, float | None]:
    if delay := _RETRY_DELAY.search(whole):
        wait = wait or float(delay[1])
    if _DAILY_QUOTA.search(whole):
        message = _("%(host)s allows no more requests today %(cause)s. Try again later.")
        return message, max(wait or 0, _HOUR)
    if status == 429:
        return _("%(host)s is limiting requests %(cause)s. Try again later."), wait
    return _("%(host)s had a fault %(cause)s. Try again later."), wait


def too_long(endpoint: Endpoint) -> BadRequestError:
    return BadRequestError(
        _(
            "The text does not fit the context of %(model)s at %(host)s. Set %(setting)s "
            "to the context size that the model has there."
        )
        % {"model": endpoint.model, "host": endpoint.host, "setting": conf.CONTEXT.variable}
    )
