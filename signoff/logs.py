"""Log lines that hold no personal content, whoever writes them.

An exception's message can quote a person, and a request's path can name one or be a sign-in link.
So an exception is logged as its type and frames, a request as its route's pattern, and a library's
message as its template, with only numbers filled in.
"""

import json
import logging
import threading
import traceback
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

_OWN = (
    "signoff",
    "bridge",
    "features",
    "profiles",
    "skills",
    "scenarios",
    "learning",
    "conversations",
    "foundation",
)
# It logs fixed sentences, and the message with which ``lifespan`` refuses to start.
_PLAIN = "uvicorn.error"
_WITHHELD = "…"
_LONGEST_CHAIN = 5


class Formatter(logging.Formatter):
    def __init__(self, *, as_json: bool) -> None:
        super().__init__()
        self.as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        fields = _fields(record)
        if self.as_json:
            return json.dumps(fields)
        frames = fields.pop("frames", [])
        head = [str(fields.pop(name)) for name in ("time", "level", "logger", "message")]
        line = " ".join([*head, *(f"{name}={value}" for name, value in fields.items())])
        return "\n  ".join([line, *frames])


def catch_threads() -> None:
    """Python would print a dying thread's exception with its message."""

    def log(death: threading.ExceptHookArgs) -> None:
        if death.exc_type is not SystemExit:
            logging.getLogger(__name__).error("A thread died.", exc_info=death.exc_value)

    threading.excepthook = log


def _fields(record: logging.LogRecord) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
        "level": record.levelname.lower(),
        "logger": record.name,
        "message": _message(record),
        "process": record.process,
    }
    if match := getattr(getattr(record, "request", None), "resolver_match", None):
        fields["route"] = f"/{match.route}"
    if _is_own(record):
        fields |= {
            name: vars(record)[name] for name in ("route", "seconds") if name in vars(record)
        }
    if isinstance(status := getattr(record, "status_code", None), int):
        fields["status"] = status
    if record.exc_info and (error := record.exc_info[1]):
        fields |= {"error": type(error).__name__, "frames": _frames(error)}
    return fields


def _is_own(record: logging.LogRecord) -> bool:
    return record.name.partition(".")[0] in _OWN


def _message(record: logging.LogRecord) -> str:
    if _is_own(record):
        return record.getMessage()
    if record.name == "django.request":
        return "A request failed."
    if record.name == "django.security.DisallowedHost":
        return "A request named an unknown host. Check SIGNOFF_URL and SIGNOFF_ALLOWED_HOSTS."
    if record.name == _PLAIN and not record.args and "Traceback" not in str(record.msg):
        return str(record.msg).strip()
    if isinstance(record.msg, str) and record.args:
        given = record.args
        try:
            if isinstance(given, Mapping):
                return record.msg % {name: _safe(value) for name, value in given.items()}
            return record.msg % tuple(map(_safe, given))
        except (TypeError, ValueError, KeyError):
            pass
    # With no arguments, the values may have been formatted into the message already.
    return f"Withheld. See {record.filename}, line {record.lineno}."


def _safe(value: object) -> object:
    if isinstance(value, BaseException):
        return type(value).__name__
    return value if isinstance(value, int | float) else _WITHHELD


def _frames(error: BaseException) -> list[str]:
    lines: list[str] = []
    cause: BaseException | None = error
    for _link in range(_LONGEST_CHAIN):
        if cause is None:
            break
        if cause is not error:
            lines.append(f"caused by {type(cause).__name__}")
        lines += [
            f"{frame.f_code.co_filename}:{line} in {frame.f_code.co_name}"
            for frame, line in traceback.walk_tb(cause.__traceback__)
        ]
        cause = cause.__cause__ or cause.__context__
    return lines
