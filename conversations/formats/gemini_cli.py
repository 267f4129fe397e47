"""Gemini CLI: ``~/.gemini/tmp/<project>/chats/``, as one document or as a log to replay."""

import re
from collections.abc import Iterator

from conversations.formats import outcomes, wrappers
from conversations.formats.thread import PART_CHARACTERS, PART_TURNS, Format, Thread
from conversations.formats.values import (
    Json,
    blocks,
    digest,
    identifier,
    mapping,
    moment,
    objects,
    output_of,
    string,
    text_of,
)
from conversations.locations import name_for_folder_hash
from conversations.transcript import CallStatus, Origin, Transcript

_TYPES = ("user", "gemini", "info", "error", "warning")
_EXIT_CODE = re.compile(r"^Exit Code: (-?\d{1,10})$", re.MULTILINE)
_SHELL = "run_shell_command"


def recognises(record: Json) -> bool:
    if "sessionId" in record and ("projectHash" in record or "startTime" in record):
        return True
    return record.get("type") in _TYPES and {"id", "content"} <= record.keys()


class Parser:
    """A message is written again whenever it changes, so messages are held until the log ends."""

    def __init__(self) -> None:
        self._thread: Thread | None = None
        self._messages: dict[str, Json] = {}
        self._human = True
        self._said: set[str] = set()
        self._copying = False
        self._size = 0

    def feed(self, record: Json) -> Iterator[Transcript]:
        name = identifier(record.get("sessionId"))
        if self._thread and name and name != self._thread.transcript.id:
            yield from self.finish()
        if self._thread is None:
            self._thread = _thread(name or digest(record.get("id"), record.get("content")), record)
            self._human = record.get("kind") != "subagent"
        fields = mapping(record.get("$set")) or (record if name else {})
        self._thread.transcript.title = string(fields.get("summary")) or self._title()
        self._replay(record, objects(fields.get("messages")))
        if self._size > 2 * PART_CHARACTERS or len(self._messages) > 2 * PART_TURNS:
            yield from self._write(self._thread, keep=min(len(self._messages) // 2, 20))

    def finish(self) -> Iterator[Transcript]:
        if self._thread:
            yield from self._write(self._thread, keep=0)
        self._thread, self._said, self._copying = None, set(), False

    def _title(self) -> str:
        return self._thread.transcript.title if self._thread else ""

    def _replay(self, record: Json, listed: list[Json]) -> None:
        # What compression drops, by `removeIds` or by a list that replaces all, was still said.
        for message in [record] if record.get("type") in _TYPES else listed:
            name = identifier(message.get("id")) or digest(len(self._messages), message)
            if name in self._messages or not self._is_copy(message):
                self._messages[name] = message
                self._size += len(str(message))
        self._copying &= not {"$set", "$patch"} & record.keys()
        if (target := identifier(record.get("$rewindTo"))) in self._messages:
            while self._messages.popitem()[0] != target:
                pass

    def _is_copy(self, message: Json) -> bool:
        """Compression writes a summary, and then the latest messages again under new ids."""
        kind, text = message.get("type"), text_of(message.get("content"))
        if kind == "user" and _is_summary(text):
            self._copying = True
            return False
        words = wrappers.typed_in(wrappers.split([text])) if kind == "user" else text.strip()
        gist = digest(kind, words)
        # A reply that the model gave has its name or its calls, which a copy lacks.
        is_own = "model" in message or "toolCalls" in message
        if self._copying and not is_own and (gist in self._said or not words or kind != "user"):
            return True
        self._copying = False
        self._said.add(gist)
        return False

    def _write(self, thread: Thread, keep: int) -> Iterator[Transcript]:
        for name in list(self._messages)[: len(self._messages) - keep]:
            self._add(thread, name, self._messages.pop(name))
            yield from thread.part()
        self._size = 0
        yield from thread.rest()

    def _add(self, thread: Thread, name: str, message: Json) -> None:
        kind, at = message.get("type"), moment(message.get("timestamp"))
        text = text_of(message.get("content"))
        if kind == "user" and _is_summary(text):
            thread.hear(thread.key(name, text), [(Origin.SUMMARY, text)], at)
        elif kind == "user":
            shown = text_of(message.get("displayContent"))
            pieces = wrappers.split([shown or text], human=self._human)
            if shown and shown != text:
                pieces.append((Origin.PASTED, text.removeprefix(shown)))
            thread.hear(thread.key(name, shown or text), pieces, at)
        elif kind in _TYPES:
            origin = Origin.AGENT if kind == "gemini" else Origin.HARNESS
            thread.say(thread.key(name, text), origin, text, at)
        for number, call in enumerate(objects(message.get("toolCalls"))):
            tool, called_at = string(call.get("name")), moment(call.get("timestamp")) or at
            key = thread.key(name, number, call.get("id"), tool)
            thread.call(key, key, tool, call.get("args"), called_at)
            thread.answer(key, *_outcome(call))


def _is_summary(text: str) -> bool:
    return "<state_snapshot>" in text and text.rstrip("` \n").endswith("</state_snapshot>")


def _thread(name: str, header: Json) -> Thread:
    project = name_for_folder_hash(string(header.get("projectHash")))
    started_at = moment(header.get("startTime"))
    return Thread(
        Transcript(name, "gemini-cli", agent="gemini-cli", project=project, started_at=started_at)
    )


def _outcome(call: Json) -> tuple[str, CallStatus]:
    parts = blocks(call.get("result"))
    responses = [mapping(mapping(part.get("functionResponse")).get("response")) for part in parts]
    results = (each.get("error") or each.get("output", each) for each in responses if each)
    output = (
        "\n".join(map(output_of, results)) or text_of(parts) or string(call.get("resultDisplay"))
    )
    state = call.get("status")
    if state == "cancelled":
        refused = outcomes.status_of(output) is CallStatus.REFUSED
        return output, CallStatus.REFUSED if refused else CallStatus.CANCELLED
    if state == "error" or any(each.get("error") for each in responses):
        return output, outcomes.status_of(output, flagged=True)
    if state != "success" and not parts:
        return output, CallStatus.UNKNOWN
    # A command that fails is still a tool call that "succeeded".
    codes = _EXIT_CODE.findall(output) if call.get("name") == _SHELL else []
    return output, outcomes.of_exit_code(int(codes[-1]) if codes else 0)


FORMAT = Format("Gemini CLI", recognises, Parser, is_log=True)
