"""Codex: ``~/.codex/sessions/YYYY/MM/DD/rollout-*.jsonl``.

Every message is written twice: as the item that the model saw, and as the event that the screen
showed. Only an event proves that a prompt was submitted, so a user item waits for its event.
"""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta

from conversations.formats import wrappers
from conversations.formats.codex_calls import Calls
from conversations.formats.thread import Format, Thread, is_unique
from conversations.formats.values import (
    Json,
    blocks,
    digest,
    identifier,
    mapping,
    moment,
    string,
    text_of,
)
from conversations.transcript import Origin, Transcript

_ENVELOPES = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_UUID = re.compile(r"[0-9a-f-]{36}")
_UUID_7 = re.compile(r"([0-9a-f]{8})-([0-9a-f]{4})-7[0-9a-f]{3}-")
_ONE_ELEMENT = re.compile(r"\s*<([a-z][\w-]*)[^<>]*>.*</\1>\s*", re.DOTALL)
# Under "mcp", Codex is another agent's tool.
_HEADLESS = ("exec", "mcp")
_SPAWNED = "You are the newly spawned agent"
# A fork writes its parent's history in one burst. Nobody answers as quickly.
_REPLAY_GAP = timedelta(seconds=1)


def recognises(record: Json) -> bool:
    if record.get("type") in _ENVELOPES:
        return isinstance(record.get("payload"), dict)
    return "record_type" in record or _is_bare_header(record)


def is_exec_output(value: object) -> bool:
    """What ``codex exec --json`` prints: a second copy of a rollout, with no prompt or folder."""
    return mapping(value).get("type") == "thread.started" and "thread_id" in mapping(value)


def _is_bare_header(record: Json) -> bool:
    """The first line of a rollout from before records had an envelope."""
    return {"id", "timestamp", "instructions"} <= record.keys() and "messages" not in record


class Parser:
    def __init__(self) -> None:
        self._rollout: _Rollout | None = None

    def feed(self, record: Json) -> Iterator[Transcript]:
        kind, payload = string(record.get("type")), mapping(record.get("payload"))
        if "payload" not in record:
            kind, payload = "session_meta" if _is_bare_header(record) else "response_item", record
        at = moment(record.get("timestamp"))
        if self._rollout and kind == "session_meta" and self._rollout.is_followed_by(payload):
            yield from self.finish()
        if self._rollout is None:
            meta = payload if kind == "session_meta" else {}
            self._rollout = _Rollout(identifier(meta.get("id")) or digest(at, payload), meta, at)
        yield from self._rollout.add(kind, payload, at)

    def finish(self) -> Iterator[Transcript]:
        if self._rollout:
            yield from self._rollout.finish()
        self._rollout = None


class _Rollout:
    def __init__(self, name: str, meta: Json, at: datetime | None) -> None:
        self._own = self._thread = _thread(name, meta, moment(meta.get("timestamp")) or at)
        self._calls = Calls(self._thread)
        source = meta.get("source")
        self._human = not (isinstance(source, dict) and "subagent" in source)
        self._human &= meta.get("thread_source") not in ("subagent", "automation")
        self._parent = identifier(meta.get("forked_from_id"))
        # Keys rest on the turn's id, or else on the first ancestor's: a fork repeats both.
        self._scope = self._parent or name
        self._turn_started: datetime | None = None
        self._last_written = at
        self._started = self._has_events = False
        self._waiting: list[tuple[str, datetime | None]] = []
        self._last_prompt = self._last_reply = ("", "")
        self._abort_noted = False

    @property
    def _replaying(self) -> bool:
        return self._thread is not self._own

    def is_followed_by(self, meta: Json) -> bool:
        """Whether a header opens another rollout, as in files that were joined together."""
        name = identifier(meta.get("id"))
        known = (self._own.transcript.id, self._parent)
        fresh = _UUID.fullmatch(name) and name not in known
        return bool(fresh) and self._started and not self._replaying

    def add(self, kind: str, payload: Json, at: datetime | None) -> Iterator[Transcript]:
        if kind == "turn_context" or payload.get("type") == "task_started":
            yield from self._begin_turn(identifier(payload.get("turn_id")))
        if kind == "turn_context":
            self._thread.cwd = string(payload.get("cwd"))
        paused = at and self._last_written and at - self._last_written > _REPLAY_GAP
        if self._replaying and paused and not self._turn_started:
            yield from self._end_replay()
        self._last_written = at
        if self._replaying:
            at = self._turn_started or self._thread.transcript.started_at
        if kind == "session_meta":
            self._ancestor(payload)
        elif kind == "response_item":
            self._item(payload, at)
        elif kind == "event_msg":
            self._event(payload, at)
        elif kind == "compacted":
            self._say(Origin.SUMMARY, string(payload.get("message")), at)
        if self._replaying and string(payload.get("output")).startswith(_SPAWNED):
            yield from self._end_replay()
        yield from self._kept(self._thread.part())

    def finish(self) -> Iterator[Transcript]:
        # The file may end between a prompt and its event, which then takes the same key.
        self._release(typed=True)
        yield from self._end_replay()
        yield from self._own.rest()

    def _ancestor(self, meta: Json) -> None:
        name = identifier(meta.get("id"))
        if not self._started and name and name != self._own.transcript.id:
            self._scope = identifier(meta.get("forked_from_id")) or name
            if not self._replaying:
                self._parent = name
                self._switch(_thread(name, meta, moment(meta.get("timestamp"))))

    def _begin_turn(self, turn_id: str) -> Iterator[Transcript]:
        self._turn_started = _minted(turn_id)
        forked_at = _minted(self._own.transcript.id)
        if self._parent and self._turn_started and forked_at:
            if self._turn_started >= forked_at:
                yield from self._end_replay()
            elif not self._replaying:
                self._switch(_thread(self._parent, {}, _minted(self._parent)))
        if is_unique(turn_id) and turn_id != self._scope:
            self._scope = turn_id
            self._own.forget_repeats()

    def _end_replay(self) -> Iterator[Transcript]:
        if self._replaying:
            self._release(typed=not self._has_events)
            yield from self._kept(self._thread.rest())
            self._switch(self._own)

    def _kept(self, parts: Iterator[Transcript]) -> Iterator[Transcript]:
        """Replayed turns are the parent's. A subagent's copy of them is not a source for them."""
        return (part for part in parts if self._human or not self._replaying)

    def _switch(self, thread: Thread) -> None:
        self._thread, self._calls = thread, Calls(thread)

    def _key(self, *content: object) -> str:
        self._started = True
        return self._own.nth(self._scope, *content)

    def _say(self, origin: Origin, text: str, at: datetime | None) -> None:
        self._thread.say(self._key(origin, text), origin, text, at)

    def _item(self, item: Json, at: datetime | None) -> None:
        kind, role = string(item.get("type")), item.get("role")
        if kind == "message" and role == "user":
            self._user_item(item, at)
        elif kind == "message" and role == "assistant":
            self._reply("item", text_of(item.get("content")), at)
        elif kind in ("message", "agent_message"):
            self._say(Origin.HARNESS, text_of(item.get("content")), at)
        elif kind.endswith("_call"):
            self._agent_acts()
            self._calls.open(self._key(kind, item.get("call_id"), item.get("name")), item, at)
        elif kind.endswith("_output"):
            self._calls.close(item)

    def _event(self, event: Json, at: datetime | None) -> None:
        kind, item = event.get("type"), mapping(event.get("item"))
        if kind == "user_message":
            self._submitted(string(event.get("message")), at)
        elif kind == "item_completed" and item.get("type") == "UserMessage":
            self._submitted(text_of(item.get("content")), at)
        elif kind == "agent_message":
            self._reply("event", string(event.get("message")), at)
        elif kind == "thread_name_updated":
            self._thread.transcript.title = string(event.get("thread_name"))
        elif kind == "turn_aborted":
            self._agent_acts()
            self._calls.abort()
            self._note_abort(f"<turn_aborted>{string(event.get('reason'))}</turn_aborted>", at)
        else:
            self._calls.observe(event)

    def _user_item(self, item: Json, at: datetime | None) -> None:
        candidates = []
        for block in blocks(item.get("content")):
            text = string(block.get("text"))
            pieces = wrappers.split([text])
            if text.startswith("<turn_aborted>"):
                self._note_abort(text, at)
            elif _ONE_ELEMENT.fullmatch(text):
                self._say(Origin.HARNESS, text, at)
            elif wrappers.typed_in(pieces):
                candidates.append(text)
            else:
                self._thread.hear(self._key("context", text), pieces, at)
        text = "\n".join(candidates)
        if text and self._last_prompt == ("event", _words(text)):
            self._last_prompt = ("", "")
        elif text:
            self._waiting.append((text, at))

    def _submitted(self, text: str, at: datetime | None) -> None:
        self._has_events = True
        if not self._waiting and self._last_prompt[1] == _words(text) != "":
            return
        # The last item is this prompt, though images and mentions can make the two texts differ.
        twin = self._waiting.pop() if self._waiting else None
        if twin and _words(text) not in _words(twin[0]):
            self._waiting.append(twin)
            twin = None
        self._release(typed=False)
        self._prompt(text, at)
        self._last_prompt = ("both" if twin else "event", _words(text))

    def _prompt(self, text: str, at: datetime | None, *, typed: bool = True) -> None:
        self._abort_noted = False
        pieces = wrappers.split([text], human=typed and self._human)
        self._thread.hear(self._key("prompt", typed, _words(text)), pieces, at)

    def _release(self, *, typed: bool) -> None:
        for text, at in self._waiting:
            self._prompt(text, at, typed=typed)
        self._waiting.clear()

    def _agent_acts(self) -> None:
        self._release(typed=not self._has_events)
        self._last_prompt = ("", "")

    def _reply(self, copy: str, text: str, at: datetime | None) -> None:
        self._agent_acts()
        if self._last_reply[1] == text and self._last_reply[0] != copy:
            self._last_reply = ("", "")
        else:
            self._last_reply = (copy, text)
            self._say(Origin.AGENT, text, at)

    def _note_abort(self, text: str, at: datetime | None) -> None:
        if not self._abort_noted:
            self._say(Origin.HARNESS, text, at)
        self._abort_noted = True


def _thread(name: str, meta: Json, started_at: datetime | None) -> Thread:
    cwd, remote = string(meta.get("cwd")), string(mapping(meta.get("git")).get("repository_url"))
    transcript = Transcript(
        name, "codex", agent="codex", cwd=cwd, git_remote=remote, started_at=started_at
    )
    transcript.headless = meta.get("source") in _HEADLESS or meta.get("originator") == "codex_exec"
    return Thread(transcript)


def _words(text: str) -> str:
    return "".join(text.split())


def _minted(uuid: str) -> datetime | None:
    """When a version 7 UUID was made. A replay rewrites timestamps, but not these."""
    found = _UUID_7.match(uuid)
    return moment(int(found[1] + found[2], 16)) if found else None


FORMAT = Format("Codex", recognises, Parser, is_log=True)
