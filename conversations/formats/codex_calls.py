"""Codex's tool calls. Their outputs carry no error flag, and a slow command ends in a later one."""

import re
from datetime import datetime

from conversations.formats import outcomes
from conversations.formats.thread import Thread
from conversations.formats.values import Json, decoded, identifier, mapping, output_of, string
from conversations.transcript import CallStatus, Turn

_EXITED = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,10})$", re.MULTILINE)
_RUNNING = re.compile(r"^Process running with session ID (\d+)$", re.MULTILINE)
_HEADERS = ("Command:", "Chunk ID:", "Wall time:", "Exit code:", "Process ")
_RUN_BY_SERVER = ("web_search_call", "image_generation_call")
_MAX_KEPT_OUTPUT = 200_000


class Calls:
    def __init__(self, thread: Thread) -> None:
        self._thread = thread
        self._unanswered: set[str] = set()
        self._reported: dict[str, CallStatus] = {}
        self._running: dict[str, tuple[Turn, str]] = {}

    def open(self, key: str, item: Json, at: datetime | None) -> None:
        kind, call_id = string(item.get("type")), identifier(item.get("call_id"), item.get("id"))
        name = string(item.get("name")) or kind.removesuffix("_call")
        arguments = item.get("arguments") or item.get("input") or item.get("action")
        self._thread.call(key, call_id, name, arguments, at)
        if kind in _RUN_BY_SERVER:
            status = CallStatus.FAILED if item.get("status") == "failed" else CallStatus.OK
            self._thread.answer(call_id, "", status, name)
        else:
            self._unanswered.add(call_id)

    def observe(self, event: Json) -> None:
        """Some versions report a call's end in an event too, ahead of its output."""
        call_id, result = identifier(event.get("call_id")), mapping(event.get("result"))
        if call_id not in self._unanswered:
            return
        if event.get("status") == "declined":
            self._reported[call_id] = CallStatus.REFUSED
        elif isinstance(event.get("exit_code"), int):
            self._reported[call_id] = outcomes.of_exit_code(event["exit_code"])
        elif (
            event.get("success") is False
            or "Err" in result
            or mapping(result.get("Ok")).get("isError")
        ):
            self._reported[call_id] = CallStatus.FAILED

    def close(self, item: Json) -> None:
        call_id = identifier(item.get("call_id"))
        self._unanswered.discard(call_id)
        reported = self._reported.pop(call_id, None)
        turn = self._thread.take(call_id)
        if turn is None or turn.call is None:
            return
        output, status, process = _read(item.get("output"))
        polled = identifier(turn.call.arguments.get("session_id"))
        if turn.call.name == "write_stdin" and polled in self._running:
            if process or _EXITED.search(_header(output_of(item.get("output")))):
                # The exit code is the outcome of the command that was started, not of the poll.
                command, earlier = self._running.pop(polled)
                self._follow(command, (earlier + output)[-_MAX_KEPT_OUTPUT:], status, process)
                status = CallStatus.OK
            self._thread.settle(turn, output, status)
        else:
            self._follow(turn, output, reported or status, "" if reported else process)

    def abort(self) -> None:
        for call_id in sorted(self._unanswered):
            self._thread.answer(call_id, "", CallStatus.CANCELLED)
        self._unanswered.clear()

    def _follow(self, turn: Turn, output: str, status: CallStatus, process: str) -> None:
        self._thread.settle(turn, output, status)
        if process:
            self._running[process] = (turn, output)


def _header(text: str) -> str:
    return text.partition("\nOutput:")[0] if text.startswith(_HEADERS) else ""


def _read(raw: object) -> tuple[str, CallStatus, str]:
    """What a call printed, how it ended, and the id of its process if that is still running."""
    wrapped = mapping(decoded(raw))
    code = mapping(wrapped.get("metadata")).get("exit_code")
    if isinstance(code, int):
        return output_of(wrapped.get("output")), outcomes.of_exit_code(code), ""
    text = output_of(raw)
    header = _header(text)
    body = text[len(header) :].removeprefix("\nOutput:").removeprefix("\n")
    if exited := _EXITED.search(header):
        code = int(exited[1])
        return f"Exit code {code}\n{body}" if code else body, outcomes.of_exit_code(code), ""
    if running := _RUNNING.search(header):
        return body, CallStatus.UNKNOWN, running[1]
    return text, outcomes.status_of(text), ""
