"""Claude Code: ``~/.claude/projects/<folder>/<session>.jsonl``.

Records are read in file order, not by walking ``parentUuid``: nearly every branch there is a tool
result beside a progress record, and some parents are missing.
"""

from collections import deque
from collections.abc import Iterator
from datetime import datetime

from conversations.formats import outcomes, wrappers
from conversations.formats.thread import Format, Thread
from conversations.formats.values import (
    Json,
    blocks,
    clean,
    decoded,
    digest,
    identifier,
    mapping,
    moment,
    objects,
    output_of,
    string,
    text_of,
)
from conversations.transcript import CallStatus, Origin, Transcript, Turn
from foundation.errors import InvalidError
from foundation.translation import in_english as _

# The field that holds each kind of title. A later kind outranks an earlier one.
_TITLES = {"summary": "summary", "ai-title": "aiTitle", "custom-title": "customTitle"}
_BOOKKEEPING = ("file-history-snapshot", "queue-operation", "permission-mode", "last-prompt")
_FEEDBACK_MARKS = ("the user said:\n", "reason for the rejection:")
# Claude Code flags some of what it writes in the person's name.
_HARNESS_FLAGS = ("isMeta", "sourceToolUseID", "isVisibleInTranscriptOnly")
_HEADLESS = ("sdk-", "mcp", "claude-code-github-action")
_MAX_OPEN_SESSIONS = 8


def recognises(record: Json) -> bool:
    kind = string(record.get("type"))
    if kind in ("user", "assistant"):
        return isinstance(record.get("message"), dict)
    return kind in _BOOKKEEPING or (kind in _TITLES and _TITLES[kind] in record)


class Parser:
    def __init__(self) -> None:
        self._sessions: dict[str, _Session] = {}
        self._current = ""
        self._title = (-1, "")

    def feed(self, record: Json) -> Iterator[Transcript]:
        kind = string(record.get("type"))
        if kind in _TITLES:
            self._retitle(list(_TITLES).index(kind), string(record.get(_TITLES[kind])))
        elif kind in ("user", "assistant", "attachment", "queue-operation"):
            session = self._session(record)
            session.add(kind, record)
            yield from session.thread.part()
            if len(self._sessions) > _MAX_OPEN_SESSIONS:
                yield from self._sessions.pop(next(iter(self._sessions))).thread.rest()
        elif "role" in mapping(record.get("message")) and _is_in_thread(record):
            # New types of bookkeeping appear with every version. Only a lost message is news.
            raise InvalidError(_("This message is of a type that Signoff does not know."))

    def finish(self) -> Iterator[Transcript]:
        for session in self._sessions.values():
            yield from session.thread.rest()

    def _retitle(self, rank: int, title: str) -> None:
        if title and rank >= self._title[0]:
            self._title = (rank, title)
            if self._current in self._sessions:
                self._sessions[self._current].thread.transcript.title = title

    def _session(self, record: Json) -> "_Session":
        name = identifier(record.get("sessionId"), record.get("session_id"))
        if name and record.get("isSidechain") is True and name not in self._sessions:
            # A subagent's file carries its parent's id, but is a line of work of its own.
            name = f"{name}/agent-{identifier(record.get('agentId'))}".rstrip("-")
        name = name or self._current or digest(record.get("uuid"), record.get("message"))
        if name not in self._sessions:
            if self._sessions:
                self._title = (-1, "")
            self._sessions[name] = _Session(name, self._title[1])
        self._current = name
        return self._sessions[name]


class _Session:
    def __init__(self, name: str, title: str) -> None:
        self.thread = Thread(Transcript(name, "claude-code", title=title, agent="claude-code"))
        self._queue: deque[tuple[str, datetime | None]] = deque()
        self._delivered: list[str] = []
        self._last_removed = ""
        self._last_prompt = name
        self._command: tuple[str, datetime | None] | None = None
        self._reply: tuple[str, Turn] | None = None

    def add(self, kind: str, record: Json) -> None:
        transcript = self.thread.transcript
        transcript.cwd = transcript.cwd or string(record.get("cwd"))
        self.thread.cwd = string(record.get("cwd")) or self.thread.cwd
        at = moment(record.get("timestamp"))
        if kind == "queue-operation":
            self._queue_operation(record, at)
        elif kind == "attachment":
            self._attachment(record, at)
        elif not isinstance(mapping(record.get("message")).get("content"), str | list):
            raise InvalidError(_("This record has no message content."))
        elif kind == "user":
            self._user(record, at)
        else:
            self._assistant(record, at)

    def _key(self, record: Json, *content: object) -> str:
        if uuid := identifier(record.get("uuid")):
            return self.thread.key(uuid, *content)
        return self.thread.nth(self.thread.transcript.id, *content)

    def _user(self, record: Json, at: datetime | None) -> None:
        content = blocks(record["message"]["content"])
        for block in content:
            if block.get("type") == "tool_result":
                self._result(record, block, at)
        texts = [string(block.get("text")) for block in content if block.get("type") == "text"]
        if not texts:
            return
        if record.get("isCompactSummary"):
            pieces = [(Origin.SUMMARY, "\n".join(texts))]
        elif any(map(record.get, _HARNESS_FLAGS)) or self._is_expansion(record, texts, at):
            pieces = [(Origin.HARNESS, "\n".join(texts))]
        else:
            pieces = wrappers.split(texts, human=self._is_prompt(record, texts))
        if texts[0].startswith("<command-message>"):
            self._command = (identifier(record.get("uuid")), at)
        typed = wrappers.typed_in(pieces)
        if typed in self._delivered:
            self._delivered.remove(typed)
            return
        key = self._key(record, *texts)
        if typed:
            if self._last_prompt == self.thread.transcript.id:
                self.thread.transcript.headless = _is_headless(record)
            self._last_prompt = key
            self._queue = deque(entry for entry in self._queue if entry[0].strip() != typed)
        self.thread.hear(key, pieces, at)

    def _is_expansion(self, record: Json, texts: list[str], at: datetime | None) -> bool:
        """A slash command's text is written as its child, in the same instant."""
        follows = at and self._command == (identifier(record.get("parentUuid")), at)
        return bool(follows) and not texts[0].startswith("<command-")

    def _is_prompt(self, record: Json, texts: list[str]) -> bool:
        """Not a plan that is handed back, or a script's turn in a person's conversation."""
        if record.get("planContent") and not texts[0].startswith("Implement the following plan:"):
            return False
        begun = self._last_prompt != self.thread.transcript.id
        scripted = _is_headless(record) and begun and not self.thread.transcript.headless
        return _from_person(record) and not scripted

    def _result(self, record: Json, block: Json, at: datetime | None) -> None:
        output = output_of(block.get("content"))
        status = outcomes.status_of(output, flagged=bool(block.get("is_error")))
        details = mapping(record.get("toolUseResult"))
        if details.get("interrupted") is True and status is not CallStatus.REFUSED:
            status = CallStatus.CANCELLED
        asked: Json = {}
        if (turn := self.thread.take(identifier(block.get("tool_use_id")))) and turn.call:
            self.thread.settle(turn, output, status)
            asked = turn.call.arguments if turn.call.name == "AskUserQuestion" else {}
        # Only a flagged result is the harness speaking: a file that was read can say anything.
        if status is CallStatus.REFUSED and block.get("is_error"):
            words = _feedback(output, asked)
        else:
            words = _own_answers(details if "answers" in details else _answers_in(output, asked))
        if words:
            pieces = wrappers.split([words], human=not record.get("isSidechain"))
            self.thread.hear(self._key(record, "reply", words), pieces, at)

    def _assistant(self, record: Json, at: datetime | None) -> None:
        self._delivered.clear()
        message = record["message"]
        origin = Origin.HARNESS if message.get("model") == "<synthetic>" else Origin.AGENT
        for number, block in enumerate(blocks(message["content"])):
            if block.get("type") == "tool_use":
                call_id, name = identifier(block.get("id")), string(block.get("name"))
                key = self._key(record, number, call_id, name)
                self.thread.call(key, call_id, name, block.get("input"), at)
            elif block.get("type") == "text" and (text := string(block.get("text")).strip()):
                reply_id = identifier(message.get("id"))
                if not self._continue_reply(reply_id, text):
                    turn = self.thread.say(self._key(record, number, text), origin, text, at)
                    self._reply = (reply_id, turn) if turn and reply_id else None

    def _continue_reply(self, reply_id: str, text: str) -> bool:
        turns = self.thread.transcript.turns
        if not (self._reply and turns and self._reply[0] == reply_id):
            return False
        if self._reply[1] is not turns[-1] or len(turns[-1].text) > 100_000:
            return False
        if not turns[-1].text.endswith(text):
            turns[-1].text += "\n\n" + clean(text)
        return True

    def _queue_operation(self, record: Json, at: datetime | None) -> None:
        """Older versions record a prompt typed during work only here: enqueued, then removed.

        Commands, notices and background tasks (as JSON) share the queue, and a removal seldom
        says what it took. Prompts go first, so only they are followed.
        """
        operation, text = record.get("operation"), text_of(record.get("content"))
        if operation == "enqueue":
            is_other = text.startswith("/") or mapping(decoded(text))
            if not is_other and wrappers.typed_in(wrappers.split([text])):
                self._queue.append((text, at))
        elif operation == "popAll":
            self._queue.clear()
        elif operation == "dequeue" and not self._queue and self._last_removed:
            # The removal was of something else, and this prompt now comes as a message.
            self._delivered, self._last_removed = [self._last_removed], ""
        elif operation in ("dequeue", "remove"):
            entry = next((entry for entry in self._queue if text in ("", entry[0])), None)
            if entry:
                self._queue.remove(entry)
            if entry and operation == "remove":
                pieces = wrappers.split([entry[0]])
                self._last_removed = wrappers.typed_in(pieces)
                self._delivered.append(self._last_removed)
                self._queued(pieces, entry[1])

    def _attachment(self, record: Json, at: datetime | None) -> None:
        attachment = mapping(record.get("attachment"))
        if attachment.get("type") != "queued_command":
            return
        human = attachment.get("commandMode", "prompt") == "prompt" and not attachment.get("isMeta")
        human = human and _from_person(record) and _from_person(attachment)
        text = text_of(attachment.get("prompt"))
        pieces = wrappers.split([text], human=human)
        self._queue = deque(entry for entry in self._queue if entry[0] != text or not human)
        if (typed := wrappers.typed_in(pieces)) in self._delivered:
            self._delivered.remove(typed)
        else:
            self._queued(pieces, at)

    def _queued(self, pieces: list[wrappers.Piece], at: datetime | None) -> None:
        # A fork copies the attachment but not the queue records, so the key rests on neither.
        texts = (text for _kind, text in pieces)
        self.thread.hear(digest("queued", self._last_prompt, *texts), pieces, at)


def _is_in_thread(record: Json) -> bool:
    """A logged request repeats messages, but has no place of its own in the conversation."""
    return "uuid" in record or "parentUuid" in record


def _from_person(record: Json) -> bool:
    return (
        not record.get("isSidechain")
        and record.get("promptSource") != "system"
        and mapping(record.get("origin")).get("kind", "human") == "human"
    )


def _is_headless(record: Json) -> bool:
    """An editor's panel also sends prompts through the SDK, but under an entry point of its own."""
    entrypoint = string(record.get("entrypoint"))
    return entrypoint.startswith(_HEADLESS) if entrypoint else record.get("promptSource") == "sdk"


def _feedback(refusal: str, asked: Json) -> str:
    mark = next((mark for mark in _FEEDBACK_MARKS if mark in refusal), None)
    if mark is None:
        return ""
    words = refusal.partition(mark)[2].partition("\n\nNote: The user's next message")[0]
    # Leaving the agent's questions by a button fills in a form that lists them.
    is_form = words.startswith("The user ") and (asked or "Questions asked" in words)
    return "" if is_form else words


def _answers_in(output: str, asked: Json) -> Json:
    """The answers as the model was told them: ``"QUESTION"="ANSWER", "QUESTION"="ANSWER". ...``"""
    questions = [string(each.get("question")) for each in objects(asked.get("questions"))]
    rest, answers = output.rpartition('". ')[0], {}
    for question in reversed(questions):
        before, found, answer = rest.rpartition(f'"{question}"="')
        if found:
            rest, answers[question] = before.removesuffix('", '), answer
    return asked | {"answers": answers}


def _own_answers(details: Json) -> str:
    """Answers to the agent's questions that the person wrote, and did not pick from its options."""
    answers = mapping(details.get("answers"))
    written = []
    for question in objects(details.get("questions")):
        answer = string(answers.get(string(question.get("question"))))
        labels = [string(option.get("label")) for option in objects(question.get("options"))]
        rest = answer
        for label in sorted(labels, key=len, reverse=True):
            rest = rest.replace(label, "")
        if labels and rest.strip(", "):
            written.append(answer)
    return "\n".join(written)


FORMAT = Format("Claude Code", recognises, Parser, is_log=True)
