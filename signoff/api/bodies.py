"""Reading and writing JSON bodies, and the one shape of an error."""

import io
import json
from itertools import islice
from typing import Any

import orjson
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from ninja.parser import Parser

from conversations.formats import conf
from conversations.formats.records import Flaw, Record, Records
from foundation.errors import InvalidError, SignoffError
from foundation.tokens.limits import TooManyError


class UnreadableError(InvalidError):
    http_status = 400


class JsonParser(Parser):
    def parse_body(self, request: HttpRequest) -> dict[str, Any]:
        try:
            value = _loads(request.body)
        except (ValueError, RecursionError) as error:
            raise UnreadableError(_("The body is not JSON: %s.") % error) from None
        if not isinstance(value, dict):
            raise InvalidError(_("The body must be one JSON object."))
        return value


def parse_with_long_texts(request: HttpRequest) -> tuple[dict[str, Any], bool]:
    """The body, read as a file is where it may hold a text that is too long, and whether it did."""
    if len(request.body) > conf.MAX_MESSAGE_MB() * conf.MEGABYTE:
        stream = io.BytesIO(request.body)
        match list(islice(Records(stream.read(4096), stream.read), 3)):
            case [Record(dict() as value, _line, 0)]:
                return value, False
            case [Record(dict() as value, _line, 0), Flaw(reason)] if reason == conf.too_long():
                return value, True
    return JsonParser().parse_body(request), False


def json_response(value: Any, status: int = 200) -> HttpResponse:
    body = orjson.dumps(value, default=str)
    return HttpResponse(body, status=status, content_type="application/json")


def refusal(detail: str, status: int) -> HttpResponse:
    return json_response({"detail": detail.encode(errors="replace").decode()}, status)


def error_response(error: SignoffError) -> HttpResponse:
    response = refusal(str(error), error.http_status)
    if isinstance(error, TooManyError):
        response["Retry-After"] = str(error.wait)
    if error.http_status == 401:
        response["WWW-Authenticate"] = "Bearer"
    return response


def _loads(body: bytes) -> Any:
    try:
        return orjson.loads(body)
    except orjson.JSONDecodeError:
        # A byte order mark, UTF-16, or an emoji that a JavaScript client cut in half.
        mended = json.dumps(json.loads(body), ensure_ascii=False).encode(errors="replace")
        return json.loads(mended)
