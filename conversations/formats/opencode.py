"""OpenCode: what ``opencode export`` writes. A session is messages, and a message is parts."""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import partial

from conversations.formats import outcomes, wrappers
from conversations.formats.thread import Documents, Format, Thread
from conversations.formats.values import (
    Json,
    canonical,
    digest,
    identifier,
    mapping,
    moment,
    objects,
    output_of,
    sequence,
    string,
)
from conversations.transcript import CallStatus, Origin, Transcript

_FEEDBACK = "with the following feedback: "
# `opencode run` puts quotes around an argument that has spaces.
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"', re.DOTALL)


def recognises(record: Json) -> bool:
    messages = objects(record.get("messages"))
    return "id" in mapping(record.get("info")) and bool(messages) and "parts" in messages[0]


def parse(record: Json) -> Iterator[Transcript]:
    info = mapping(record["info"])
    session = _Session(info, identifier(info.get("id")) or digest(canonical(record)))
    for message in objects(record["messages"]):
        session.add(mapping(message.get("info")), objects(message.get("parts")))
        yield from session.thread.part()
    yield from session.thread.rest()


class _Session:
    def __init__(self, info: Json, name: str) -> None:
        self._human = not info.get("parentID")
        # Nobody is there to answer, so a headless run may not ask.
        may_not_ask = any(
            (rule.get("permission"), rule.get("action")) == ("question", "deny")
            for rule in objects(info.get("permission"))
        )
        transcript = Transcript(
            name,
            "opencode",
            agent="opencode",
            title=string(info.get("title")),
            cwd=string(info.get("directory")),
            started_at=_created(info),
            headless=may_not_ask and self._human,
        )
        self.thread = Thread(transcript)

    def add(self, info: Json, parts: list[Json]) -> None:
        at = _created(info)
        if info.get("role") == "user":
            self._user(parts, at)
            return
        self.thread.cwd = string(mapping(info.get("path")).get("cwd")) or self.thread.cwd
        is_over = "completed" in mapping(info.get("time")) or "error" in info
        for part in parts:
            times, text = mapping(part.get("time")), string(part.get("text"))
            is_streaming = "start" in times and "end" not in times and not is_over
            if part.get("type") == "tool":
                self._tool(part, at)
            elif part.get("type") == "text" and not is_streaming:
                origin = Origin.SUMMARY if info.get("summary") is True else Origin.AGENT
                self.thread.say(self._key(at, origin, text), origin, text, at)
        if mapping(info.get("error")).get("name") == "MessageAbortedError":
            note = "[Request interrupted by user]"
            self.thread.say(self._key(at, note), Origin.HARNESS, note, at)

    def _key(self, at: datetime | None, *content: object) -> str:
        """A fork gives its copies new ids, and keeps their times."""
        return self.thread.nth("opencode", at or self.thread.transcript.id, *content)

    def _user(self, parts: list[Json], at: datetime | None) -> None:
        texts: list[str] = []
        added: list[wrappers.Piece] = []
        for part in (each for each in parts if each.get("type") == "text"):
            text = string(part.get("text"))
            if part.get("synthetic") or part.get("ignored"):
                added.append((Origin.HARNESS, text))
            elif self.thread.transcript.headless and (quoted := _QUOTED.fullmatch(text)):
                texts.append(quoted[1].replace('\\"', '"'))
            else:
                texts.append(text)
        pieces = wrappers.split(texts, human=self._human)
        self.thread.hear(self._key(at, "user", *texts), pieces + added, at)

    def _tool(self, part: Json, at: datetime | None) -> None:
        state, name = mapping(part.get("state")), string(part.get("tool"))
        if state.get("status") == "pending":
            return  # Its arguments are still arriving.
        key = self._key(at, "call", part.get("callID"), name)
        self.thread.call(key, key, name, state.get("input"), at)
        output = output_of(state.get("error") or state.get("output"))
        status = _status(state, output)
        self.thread.answer(key, output, status)
        if status is CallStatus.REFUSED:
            words = output.partition(_FEEDBACK)[2]
        else:
            words = _own_answers(state) if name == "question" else ""
        # Only the person answers these, even where another agent gave the prompt.
        if words:
            self.thread.hear(digest(key, "reply"), wrappers.split([words]), at)


def _created(info: Json) -> datetime | None:
    return moment(mapping(info.get("time")).get("created"))


def _status(state: Json, output: str) -> CallStatus:
    details = mapping(state.get("metadata"))
    if details.get("interrupted") or state.get("error") == "Tool execution aborted":
        return CallStatus.CANCELLED
    if state.get("status") == "error":
        return outcomes.status_of(output, flagged=True)
    if state.get("status") != "completed":
        return CallStatus.UNKNOWN
    # A command that fails has still "completed".
    code = details.get("exit")
    return outcomes.of_exit_code(code if isinstance(code, int) else 0)


def _own_answers(state: Json) -> str:
    questions = objects(mapping(state.get("input")).get("questions"))
    offered = [option.get("label") for each in questions for option in objects(each.get("options"))]
    answers = sequence(mapping(state.get("metadata")).get("answers"))
    return "\n".join(
        string(answer) for chosen in answers for answer in sequence(chosen) if answer not in offered
    )


FORMAT = Format("OpenCode", recognises, partial(Documents, parse))
