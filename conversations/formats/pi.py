"""pi, and OpenClaw, which writes the same log: a ``session`` header, then one entry per line.

Later versions keep a tree in one file. Every branch was typed and run, so all are read, in order.
"""

import re
from collections.abc import Iterator
from datetime import datetime

from conversations.formats import openclaw, outcomes, wrappers
from conversations.formats.senders import Senders
from conversations.formats.thread import Format, Thread
from conversations.formats.values import (
    Json,
    blocks,
    digest,
    identifier,
    mapping,
    moment,
    output_of,
    string,
    text_of,
)
from conversations.transcript import CallStatus, Origin, Transcript
from foundation.errors import InvalidError
from foundation.translation import in_english as _

_RANDOM_ID = re.compile(r"[0-9a-f]{8}[0-9a-f-]*")
_SESSION_IN_PATH = re.compile(r"(?:.*[/\\])?(?:\d{4}-[\w-]+Z_)?([^/\\]+?)(?:\.jsonl)?")


def recognises(record: Json) -> bool:
    if record.get("type") == "session":
        return "id" in record or "cwd" in record
    return record.get("type") == "message" and "role" in mapping(record.get("message"))


class Parser:
    def __init__(self) -> None:
        self._session: _Session | None = None

    def feed(self, record: Json) -> Iterator[Transcript]:
        if record.get("type") == "session":
            yield from self.finish()
        if self._session is None:
            self._session = _Session(record)
        self._session.add(record)
        yield from map(self._session.senders.resolve, self._session.thread.part())

    def finish(self) -> Iterator[Transcript]:
        if self._session:
            yield from map(self._session.senders.resolve, self._session.thread.rest())
        self._session = None


class _Session:
    def __init__(self, first: Json) -> None:
        header = first if first.get("type") == "session" else {}
        name = identifier(header.get("id")) or digest(first)
        started_at = moment(header.get("timestamp"))
        self.thread = Thread(
            Transcript(name, "pi", agent="pi", cwd=string(header.get("cwd")), started_at=started_at)
        )
        self.senders = Senders()
        self.senders.shared = header.get("chatType") in ("group", "channel")
        source = string(header.get("parentSession") or header.get("branchedFrom"))[:1000]
        parent = _SESSION_IN_PATH.fullmatch(source)
        self._family = parent[1] if parent else name
        self._human = not openclaw.is_automated(header)
        self._last_at: datetime | None = None
        self._note_host(f"{name} {header.get('cwd')} {header.get('host')}")

    def add(self, entry: Json) -> None:
        kind = entry.get("type")
        message = mapping(entry.get("message"))
        at = moment(entry.get("timestamp")) or moment(message.get("timestamp"))
        if at != self._last_at and at and self._last_at and at > self._last_at:
            self.thread.forget_repeats()
        self._last_at = max(filter(None, (at, self._last_at)), default=None)
        self._note_host(f"{entry.get('customType')} {message.get('provider')}")
        if kind == "message":
            self._message(entry, message, at)
        elif kind in ("compaction", "branch_summary"):
            self._say(entry, Origin.SUMMARY, string(entry.get("summary")), at)
        elif kind == "custom_message":
            self._say(entry, Origin.HARNESS, text_of(entry.get("content")), at)
        elif kind == "session_info":
            self.thread.transcript.title = string(entry.get("name"))
        elif "role" in message:
            raise InvalidError(_("This message is of a type that Signoff does not know."))

    def _note_host(self, clue: str) -> None:
        if "openclaw" in clue:
            self.thread.transcript.agent = self.thread.transcript.format = "openclaw"

    def _key(self, entry: Json, at: datetime | None, *content: object) -> str:
        """A fork copies entries with their times. Ids can't serve: an upgrade adds them later."""
        entry_id = identifier(entry.get("id"))
        recorded = at and (not entry_id or _RANDOM_ID.fullmatch(entry_id))
        return self.thread.nth("" if recorded else (self._family, entry_id), at, *content)

    def _say(self, entry: Json, origin: Origin, text: str, at: datetime | None) -> None:
        self.thread.say(self._key(entry, at, origin, text), origin, text, at)

    def _message(self, entry: Json, message: Json, at: datetime | None) -> None:
        role, content = message.get("role"), message.get("content")
        if role == "user":
            self._user(entry, message, at)
        elif role == "assistant":
            if message.get("model") != "delivery-mirror":
                self._assistant(entry, message, at)
        elif role == "toolResult":
            output = output_of(content)
            code = mapping(message.get("details")).get("exitCode")
            failed = bool(message.get("isError")) or (isinstance(code, int) and code != 0)
            status = outcomes.status_of(output, flagged=failed or None)
            if not failed and message.get("toolName") == "read":
                status = CallStatus.OK
            elif failed and output.endswith("Command aborted"):
                status = CallStatus.CANCELLED
            self.thread.answer(identifier(message.get("toolCallId")), output, status)
        elif role == "bashExecution":
            shell = f"$ {string(message.get('command'))}\n{string(message.get('output'))[:4000]}"
            self._say(entry, Origin.HARNESS, shell, at)
        elif "summary" in message:
            self._say(entry, Origin.SUMMARY, string(message["summary"]), at)
        else:
            self._say(entry, Origin.HARNESS, text_of(content), at)

    def _user(self, entry: Json, message: Json, at: datetime | None) -> None:
        text = text_of(message.get("content"))
        inbound = openclaw.unwrap(text, message)
        if inbound.wrapped:
            self._note_host("openclaw")
        self.senders.shared |= inbound.in_group
        if inbound.text.startswith("[Subagent Context]"):
            self._human = False
        pieces = wrappers.split([inbound.text], human=self._human and inbound.human)
        typed = wrappers.typed_in(pieces)
        sender = self.senders.label(inbound.sender_id, inbound.sender_name) if typed else ""
        self.thread.hear(self._key(entry, at, "user", text), inbound.context + pieces, at, sender)

    def _assistant(self, entry: Json, message: Json, at: datetime | None) -> None:
        text = text_of(message.get("content"))
        silent = text.strip() in ("HEARTBEAT_OK", "NO_REPLY")
        if text.strip() == "HEARTBEAT_OK":
            self._disown_last_prompt()
        self._say(entry, Origin.HARNESS if silent else Origin.AGENT, text, at)
        aborted = message.get("stopReason") == "aborted"
        for block in blocks(message.get("content")):
            if block.get("type") == "toolCall":
                call_id, name = identifier(block.get("id")), string(block.get("name"))
                key = self._key(entry, at, "call", call_id, name)
                self.thread.call(key, call_id, name, block.get("arguments"), at)
                if aborted:
                    self.thread.answer(call_id, "", CallStatus.CANCELLED)
        if aborted:
            self._say(entry, Origin.HARNESS, "[Request interrupted by user]", at)

    def _disown_last_prompt(self) -> None:
        """The heartbeat's wording is a setting, so its answer is the only sure mark of one."""
        for turn in reversed(self.thread.transcript.turns):
            if turn.origin is Origin.TYPED:
                turn.origin, turn.sender = Origin.HARNESS, ""
            if turn.origin is Origin.HARNESS or (turn.origin is Origin.AGENT and not turn.call):
                return


FORMAT = Format("pi and OpenClaw", recognises, Parser, is_log=True)
