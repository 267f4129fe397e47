"""Signoff's own format: OpenAI or Anthropic chat messages, with optional fields around them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from conversations.formats.chat import Chat, role_of
from conversations.formats.thread import NO_TEXT, PART_CHARACTERS, Format, SkippedError
from conversations.formats.values import (
    Json,
    canonical,
    digest,
    identifier,
    mapping,
    moment,
    objects,
    string,
    text_of,
)
from conversations.transcript import Transcript
from foundation.errors import InvalidError
from foundation.translation import in_english as _

_MESSAGE_FIELDS = ("messages", "traj", "history")
_OUTCOMES = {
    **dict.fromkeys(("success", "succeeded", "ok", "true"), True),
    **dict.fromkeys(("failure", "failed", "error", "false"), False),
    **dict.fromkeys(("", "unknown", "none"), None),
}
# What tells two runs of one task apart when their messages happen to be the same.
_RUN_FIELDS = ("task_id", "instance_id", "trial", "run", "run_id", "seed", "agent", "project")


def recognises(record: Json) -> bool:
    return any(isinstance(record.get(field), list) for field in _MESSAGE_FIELDS)


def parse(value: Json) -> Transcript:
    """One conversation, as posted to the API. Raises InvalidError if any of it can't be used."""
    messages = messages_in(value)
    for number, message in enumerate(messages, 1):
        if fault := _fault(message):
            raise InvalidError(f"Message {number} {fault}.")
    if fault := _field_fault(value):
        raise InvalidError(fault)
    chat = start(value, objects(messages), "signoff")
    for message in objects(messages):
        chat.add(message)
    if not chat.thread.transcript.turns:
        raise InvalidError(_("This conversation's messages hold no text and no tool calls."))
    return chat.close()


def messages_in(value: object) -> list[object]:
    found = (mapping(value).get(field) for field in _MESSAGE_FIELDS)
    messages = next((each for each in found if isinstance(each, list) and each), None)
    if messages is None:
        raise InvalidError(
            _('A conversation needs "messages": a list of one or more chat messages.')
        )
    return messages


def start(value: Json, messages: list[Json], format: str, name: str = "") -> Chat:
    transcript = Transcript(
        name or _given_id(value) or _derived_id(value, messages),
        format,
        title=string(value.get("title")),
        person=identifier(value.get("person")),
        agent=identifier(value.get("agent")),
        project=identifier(value.get("project")),
        cwd=string(value.get("cwd")),
        git_remote=string(value.get("git_remote")),
        started_at=moment(value.get("started_at") or value.get("created_at")),
        succeeded=_succeeded(value),
        headless=value.get("headless") is True,
    )
    # In a SWE-agent run, the "user" is a task template and then the shell.
    chat = Chat(transcript, human=not {"history", "trajectory"} <= value.keys())
    chat.instruct(text_of(value.get("system")))
    return chat


def envelope_of(record: Json, request: Json, response: Json) -> Json:
    """The fields around a logged API call. An id on the log's line names only that request."""
    if request is record:
        return record
    fields = mapping(request.get("metadata")) | record
    return {
        "id": identifier(fields.get("conversation_id"), fields.get("session_id")),
        "started_at": record.get("timestamp") or response.get("created"),
        "request_id": identifier(response.get("id"), record.get("id"), record.get("custom_id")),
        **{name: record.get(name) for name in ("person", "agent", "project", "headless")},
    }


@dataclass
class _Held:
    value: Json
    messages: list[Json]
    size: int
    name: str


class Parser:
    """A request log repeats the whole history on each call, so only its longest copy is kept."""

    def __init__(self, format: str = "signoff", adapt: Callable[[Json], Json] = dict) -> None:
        self._format, self._adapt = format, adapt
        self._held: dict[str, list[_Held]] = {}
        self._size = 0

    def feed(self, record: Json) -> Iterator[Transcript]:
        value = self._adapt(record)
        given = messages_in(value)
        messages = [message for message in objects(given) if not _fault(message)]
        if _given_id(value) or _succeeded(value) is not None:
            yield from self._tell(value, messages)
        elif messages:
            self._hold(value, messages)
            while self._size > PART_CHARACTERS:
                yield from self._release()
        for number, message in enumerate(given, 1):
            if fault := _fault(message):
                others = len(given) - len(messages) - 1
                more = f", and so were {others} more" if others else ""
                raise InvalidError(f"Message {number} {fault}. It was left out{more}.")
        if fault := _field_fault(value):
            raise InvalidError(f"{fault} The conversation was imported without it.")
        if not any(_has_content(message) for message in messages):
            raise SkippedError(NO_TEXT)

    def finish(self) -> Iterator[Transcript]:
        while self._held:
            yield from self._release()

    def _hold(self, value: Json, messages: list[Json]) -> None:
        chain = digest(canonical([value.get(field) for field in (*_RUN_FIELDS, "person")]))
        held = _Held(value, messages, 2000 + len(str(messages)), "")
        for message in messages:
            if chain in self._held and role_of(message) != "system":
                shorter = self._held[chain].pop()
                if not self._held[chain]:
                    del self._held[chain]
                self._size -= shorter.size
                held.name, held.value = shorter.name, value | _start_of(shorter.value)
            if role_of(message) != "system":
                chain = digest(chain, role_of(message), text_of(message.get("content")))
        # Where the first request can be told from any other, the id survives the log's growth.
        if not held.name and value.get("request_id"):
            held.name = _derived_id(value, messages)
        self._held.setdefault(chain, []).append(held)
        self._size += held.size

    def _release(self) -> Iterator[Transcript]:
        for held in self._held.pop(next(iter(self._held))):
            self._size -= held.size
            yield from self._tell(held.value, held.messages, held.name)

    def _tell(self, value: Json, messages: list[Json], name: str = "") -> Iterator[Transcript]:
        chat = start(value, messages, self._format, name)
        for message in messages:
            chat.add(message)
            yield from chat.part()
        yield from chat.rest()


def _start_of(value: Json) -> Json:
    return {"started_at": value["started_at"]} if value.get("started_at") else {}


def _given_id(value: Json) -> str:
    return identifier(value.get("id"), value.get("conversation_id"), value.get("session_id"))


def _derived_id(value: Json, messages: list[Json]) -> str:
    run = [value.get(field) for field in (*_RUN_FIELDS, "request_id", "reward", "outcome")]
    return digest(canonical(run), moment(value.get("started_at")), canonical(messages))[:24]


def _has_content(message: Json) -> bool:
    return any(message.get(name) for name in ("content", "tool_calls", "function_call", "call_id"))


def _succeeded(value: Json) -> bool | None:
    reward = value.get("reward")
    if isinstance(reward, str) and re.fullmatch(r"-?\d{1,9}(\.\d+)?", reward):
        reward = float(reward)
    if value.get("outcome") is None and isinstance(reward, int | float):
        return reward >= 1 - 1e-6
    return _OUTCOMES.get(str(value.get("outcome")).strip().lower())


def _fault(message: object) -> str:
    if not isinstance(message, dict):
        return "is not an object"
    if not role_of(message) and message.get("type") != "reasoning":
        return 'has no known "role" (system, developer, user, assistant or tool)'
    if role_of(message) != "tool" and isinstance(message.get("content"), int | float):
        return 'has a "content" that is neither text nor a list of parts'
    return ""


def _field_fault(value: Json) -> str:
    if str(value.get("outcome")).strip().lower() not in _OUTCOMES:
        return '"outcome" must be "success" or "failure".'
    if value.get("started_at") and not moment(value["started_at"]):
        return '"started_at" must be a time, such as "2026-03-01T09:00:00Z".'
    if not isinstance(value.get("headless"), bool | None):
        return _('"headless" must be true or false.')
    for field in ("id", "person", "agent", "project"):
        if value.get(field) not in (None, "") and not identifier(value[field]):
            return _('"%s" must be a string.') % field
    return ""


FORMAT = Format("Signoff's own format", recognises, Parser)
