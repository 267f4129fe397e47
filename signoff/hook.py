"""The hosts' hook: ``python -I -S hook.py SETTINGS.json``, with the event on standard input.

It runs before every prompt and tool call, so it imports only the cheapest of the standard library
(``socket`` and ``http.client`` would double its time, and ``pathlib`` is as slow), and whatever
goes wrong it exits 0 and prints nothing. It asks the server, and does without if there is none.
"""
# ruff: noqa: PTH100, PTH108, PTH110, PTH113, PTH118, PTH120, PTH123

import _socket
import json
import os
import sys
import zlib

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]

#: Claude Code drops context beyond this. Signoff's block is whole or absent, never cut.
MAX_CONTEXT = 10_000
MAX_QUERY = 2_000
SECONDS = {"SessionStart": 10.0, "UserPromptSubmit": 5.0, "Stop": 1.0, "SessionEnd": 1.0}
_GEMINI_NAMES = {
    "BeforeAgent": "UserPromptSubmit",
    "BeforeTool": "PreToolUse",
    "AfterAgent": "Stop",
}


def post(address: str, token: str, path: str, value: object, seconds: float) -> bytes:
    """The body of a successful answer. HTTP/1.0 keeps it from being sent in chunks."""
    authority = address.removeprefix("http://").rstrip("/")
    host, _, port = authority.rpartition(":")
    body = json.dumps(value).encode()
    head = (
        f"POST {path} HTTP/1.0\r\nHost: {authority}\r\nAuthorization: Bearer {token}\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    connection = _socket.socket(_socket.AF_INET6 if host.startswith("[") else _socket.AF_INET)
    try:
        connection.settimeout(seconds)
        connection.connect((host.strip("[]"), int(port)))
        connection.sendall(head.encode() + body)
        answer = b"".join(iter(lambda: connection.recv(65_536), b""))
    finally:
        connection.close()
    status, _, content = answer.partition(b"\r\n\r\n")
    if not status.partition(b" ")[2].startswith(b"2"):
        raise ConnectionError(status)
    return content


def read(path: str) -> str:
    with open(path, encoding="utf-8") as stream:
        return stream.read().strip()


def ask_server(settings: "Json", route: str, value: object, seconds: float) -> "Json | None":
    """None if no server is running."""
    try:
        address = read(settings["address_file"])
        return dict(json.loads(post(address, settings["token"], route, value, seconds)))
    except (FileNotFoundError, ConnectionRefusedError):
        return None


def report(settings: "Json", ended: str = "") -> None:
    """Have the host's history read. ``ended`` is a conversation that is over."""
    answer = ask_server(settings, "/api/v1/history/read", {"ended": ended or None}, SECONDS["Stop"])
    if answer is None and "state" in settings:
        _find_signoff()
        from signoff.hooks import launcher

        launcher.catch_up(settings, ended)


def _brief(settings: "Json", name: str, event: "Json") -> "Json | None":
    request = {
        "conversation": event.get("session_id") or "",
        "folder": event.get("cwd") or "",
        "query": (event.get("prompt") or "").rpartition("</hook_context>")[2][:MAX_QUERY],
        "moment": "prompt",
    }
    if name == "SessionStart":
        request["moment"] = "resume" if event.get("source") in ("resume", "fork") else "start"
        request["attended"] = _is_attended(event)
    # An answer that came too late counts as told, so the next request says that it was not.
    missed = _note(settings, "missed", request)
    if missed and os.path.exists(missed):
        request["missed"] = True
        os.unlink(missed)
    try:
        answer = ask_server(settings, "/api/v1/briefing", request, SECONDS[name])
        if answer is None and missed:
            answer = _brief_without_server(settings, request)
    except Exception:
        open(missed, "w").close()
        raise
    if answer is None:
        return None
    reply: Json = {"systemMessage": answer["notice"]} if answer["notice"] else {}
    if (answer["text"] or answer["whole"]) and len(answer["text"]) <= MAX_CONTEXT:
        output = {"hookEventName": event["hook_event_name"], "additionalContext": answer["text"]}
        reply["hookSpecificOutput"] = output
    return reply


def _brief_without_server(settings: "Json", request: "Json") -> "Json | None":
    """Opening the database takes a second, so a prompt waits for it only after a change."""
    memo, version = _note(settings, "version", request), read(settings["version_file"])
    is_routine = request["moment"] == "prompt" and "missed" not in request
    if is_routine and os.path.exists(memo) and read(memo) == version:
        return None
    _find_signoff()
    from signoff.hooks import launcher

    answer = launcher.briefing(settings, request)
    with open(memo, "w", encoding="utf-8") as stream:
        stream.write(version)
    if request["moment"] != "prompt":
        launcher.catch_up(settings)
    return answer


def _note(settings: "Json", name: str, request: "Json") -> str:
    """The path of a note on this conversation. Version 0.1.0's settings have no folder for it."""
    place = zlib.crc32(json.dumps([request["conversation"], request["folder"]]).encode())
    return os.path.join(settings["state"], f"told-{place}.{name}") if "state" in settings else ""


def _is_attended(event: "Json") -> bool:
    """A headless run would use up the day's notice, with nobody to see it."""
    if event.get("headless") or os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk"):
        return False
    if os.path.isfile(transcript := event.get("transcript_path") or ""):
        with open(transcript, "rb") as stream:
            return b'"originator":"codex_exec"' not in stream.readline(4096)
    return True


def _check(settings: "Json", event: "Json") -> "Json | None":
    _find_signoff()
    from signoff.hooks.tool_use import ToolUse, objection

    if not (reason := objection(ToolUse(event), settings)):
        return None
    if event["hook_event_name"] == "BeforeTool":
        return {"decision": "deny", "reason": reason}
    denial = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **denial}}


def _find_signoff() -> None:
    if (packages := os.path.dirname(os.path.dirname(os.path.abspath(__file__)))) not in sys.path:
        sys.path.append(packages)


def run(settings_path: str) -> None:
    event = json.loads(sys.stdin.buffer.read())
    name = _GEMINI_NAMES.get(event["hook_event_name"], event["hook_event_name"])
    settings, reply = json.loads(read(settings_path)), None
    if name == "PreToolUse":
        reply = _check(settings, event)
    elif name in SECONDS and not os.environ.get("SIGNOFF_OWN_CALL"):
        if "state" in settings:
            open(os.path.join(settings["state"], "fired"), "w").close()
        if name in ("Stop", "SessionEnd"):
            report(settings, (event.get("session_id") or "") if name == "SessionEnd" else "")
        else:
            reply = _brief(settings, name, event)
    if reply:
        print(json.dumps(reply), flush=True)


def main() -> None:
    try:
        run(sys.argv[1])
    except Exception as error:
        if os.environ.get("SIGNOFF_HOOK_DEBUG"):
            print(f"Signoff's hook did nothing: {error!r}", file=sys.stderr)


if __name__ == "__main__":
    main()
