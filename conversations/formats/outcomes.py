"""How a tool call ended, read from its output. An error flag alone is not enough either way."""

import re

from conversations.formats.values import decoded, mapping, string
from conversations.transcript import CallStatus

_REFUSED = re.compile(
    r"""(?:Error:\ )?(?:The\ user\ doesn't\ want\ to\ (?:proceed|take\ this\ action)
    |(?:exec\ command\ |patch\ )?rejected\ by\ (?:the\ )?user
    |\w+\ failed.{0,400}rejected\ by\ user
    |(?:The\ )?user\ (?:rejected|denied|declined)\ (?:this|the|tool|permission)
    |BLOCKED:\ User\ denied
    |\[Operation\ Cancelled\]\ Reason:\ User\ (?:did\ not\ allow|denied))""",
    re.VERBOSE | re.IGNORECASE,
)
_CANCELLED = re.compile(
    r"""(?:<tool_use_error>)?(?:Sibling\ tool\ call\ errored|Cancelled:\ parallel\ tool\ call
    |\[Request\ interrupted\ by\ user|Interrupted\ by\ user|\[Operation\ Cancelled\]
    |\[Tool\ execution\ (?:cancelled|skipped)|Skipped\ due\ to\ queued\ user\ message
    |(?:Command|Operation)\ (?:was\ )?aborted|aborted$|(?:Wall\ time:.*\n)?aborted\ by\ user)""",
    re.VERBOSE,
)
_FAILED = re.compile(
    r"""(?:Error|ERROR|error)(?::|\ (?:executing|calling|running|invoking|while|in)\b|\ -|$)
    |[A-Z]\w*(?:Error|Exception):|Traceback\ \(most\ recent\ call\ last\)|<tool_use_error>
    |[a-z_]+(?:\ [a-z]+)?\ failed(?::|\ for\ `)|failed\ to\ parse\ function\ arguments
    |unsupported\ call:|Script\ failed\n""",
    re.VERBOSE,
)
_EXIT_CODE = re.compile(r"(?:Exit [Cc]ode:?|(?:Process|Command) exited with code) (-?\d{1,10})\b")


def status_of(output: str, *, flagged: bool | None = None) -> CallStatus:
    """``flagged`` is the source's own error flag, or None where it has none."""
    head = output[:600].lstrip()
    if _REFUSED.match(head):
        return CallStatus.REFUSED
    if _CANCELLED.match(head):
        return CallStatus.CANCELLED
    if flagged:
        return CallStatus.FAILED
    if code := _EXIT_CODE.match(head):
        return of_exit_code(int(code[1]))
    if flagged is None and (_FAILED.match(head) or _reports_failure(output)):
        return CallStatus.FAILED
    return CallStatus.FAILED if head.startswith("<tool_use_error>") else CallStatus.OK


def of_exit_code(code: int) -> CallStatus:
    return CallStatus.FAILED if code else CallStatus.OK


def flag(value: object) -> bool | None:
    return value if isinstance(value, bool) else None


def _reports_failure(output: str) -> bool:
    result = mapping(decoded(output)) if output[:20].lstrip().startswith("{") else {}
    code = result.get("exit_code", result.get("returncode"))
    return bool(
        result.get("error")
        or result.get("isError") is True
        or result.get("success") is False
        or string(result.get("status")) == "error"
        or (isinstance(code, int) and code)
    )
