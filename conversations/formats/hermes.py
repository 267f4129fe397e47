"""Hermes: what ``hermes sessions export`` writes, older session files, and raw message rows."""

import re
from collections.abc import Iterator
from functools import partial

from conversations.formats.chat import Chat, role_of, sender_of
from conversations.formats.senders import Senders
from conversations.formats.thread import NO_TEXT, PART_CHARACTERS, Documents, Format, SkippedError
from conversations.formats.values import (
    Json,
    canonical,
    decoded,
    digest,
    identifier,
    mapping,
    moment,
    objects,
    string,
    text_of,
)
from conversations.transcript import Transcript

_NO_HUMAN = ("cron", "subagent", "delegate", "batch", "webhook", "tool")
_LOCAL = ("", "cli", "tui", "acp", "desktop", "api_server")
_STRUCTURED = "\0json:"
_UNTRUSTED = re.compile(r"<untrusted_tool_result[^>\n]*>\n(?:The following content[^\n]*\n)?")
_ORIGIN = re.compile(
    r"^Gateway message origin[^\n]*(?:\n\s*(\{[^\n]*\}))?(?:\s*Do not guess a reply[^\n]*)?",
    re.MULTILINE,
)
_FRAMING = re.compile(
    r"""\[/?OUT-OF-BAND\ USER\ MESSAGE[^\]]{0,300}\]
    |^\[(?:The\ user\ sent\ an?\ |System\ note:|Replying\ to:)[^\]]{0,8000}\]""",
    re.VERBOSE | re.MULTILINE,
)
_SPEAKER = re.compile(r"\[([^\]\n|:]{1,60}?)(?: ?\| ?([^\]\n]{1,100}))?\]\s")


def recognises(record: Json) -> bool:
    if not isinstance(record.get("messages"), list) or not {"person", "agent"}.isdisjoint(record):
        return False
    session = mapping(record.get("session")) or record
    hosted = "source" in session or "platform" in session
    marks = ("system_prompt", "session_start", "parent_session_id", "message_count", "model_config")
    return (hosted and not session.keys().isdisjoint((*marks, "model"))) or (
        session.get("source") in _NO_HUMAN or {"system_prompt", "session_id"} <= session.keys()
    )


def recognises_row(record: Json) -> bool:
    return {"session_id", "role"} <= record.keys() and ("active" in record or "tool_name" in record)


def parse(record: Json) -> Iterator[Transcript]:
    session, rows = mapping(record.get("session")) or record, objects(record["messages"])
    source = string(session.get("source") or session.get("platform"))
    name = identifier(session.get("id"), session.get("session_id")) or digest(canonical(rows))
    settings = mapping(decoded(session.get("model_config")))
    transcript = Transcript(
        name,
        "hermes",
        title=string(session.get("title")),
        agent="hermes",
        cwd=string(session.get("cwd") or settings.get("cwd")),
        started_at=moment(session.get("started_at") or session.get("session_start")),
    )
    # A session that continues after compaction begins with copies of its parent's last rows.
    family = identifier(session.get("parent_session_id")) or name
    human = source not in _NO_HUMAN and not name.startswith("cron_")
    chat = Chat(transcript, human=human and "_delegate_from" not in settings, scope=family)
    if all(isinstance(row.get("id"), int) for row in rows):
        rows.sort(key=lambda row: row["id"])
    messages = [_message(row) for row in rows if row.get("active") != 0 or row.get("compacted")]
    if source not in _LOCAL:
        _name_speakers([each for each in messages if role_of(each) == "user"], chat.senders)
    for message in messages:
        chat.add(message)
    if not transcript.turns:
        raise SkippedError(NO_TEXT)
    yield chat.close()


class Rows:
    """Rows of the ``messages`` table, in which sessions may be interleaved."""

    def __init__(self) -> None:
        self._sessions: dict[str, list[Json]] = {}
        self._size = 0

    def feed(self, record: Json) -> Iterator[Transcript]:
        self._sessions.setdefault(identifier(record.get("session_id")), []).append(record)
        self._size += len(str(record))
        if self._size > 2 * PART_CHARACTERS and role_of(record) == "user":
            yield from self.finish()

    def finish(self) -> Iterator[Transcript]:
        sessions, self._sessions, self._size = self._sessions, {}, 0
        for name, rows in sessions.items():
            try:
                yield from parse({"id": name, "messages": rows})
            except SkippedError:
                continue


def _message(row: Json) -> Json:
    content = row.get("content")
    if isinstance(content, str) and content.startswith(_STRUCTURED):
        content = decoded(content.removeprefix(_STRUCTURED))
    # Row ids change when Hermes rewrites a session. A row's time does not.
    at = moment(row.get("timestamp"))
    message = {**row, "content": content, "id": at.isoformat() if at else None}
    if role_of(row) == "tool" and (opening := _UNTRUSTED.match(string(content))):
        message["content"] = string(content)[opening.end() :].removesuffix(
            "</untrusted_tool_result>"
        )
    elif role_of(row) == "user":
        text = text_of(content)
        origin = _ORIGIN.search(text)
        sent_by = mapping(decoded(origin[1] if origin else None))
        message["sender_id"] = identifier(row.get("user_id"), sent_by.get("user_id"))
        message["in_group"] = row.get("observed") or sent_by.get("chat_type") == "group"
        message["content"] = _FRAMING.sub("", _ORIGIN.sub("", text)).strip()
    return message


def _name_speakers(messages: list[Json], senders: Senders) -> None:
    """In a shared chat, the gateway starts each message with ``[name]``."""
    named = [(each, found) for each in messages if (found := _SPEAKER.match(each["content"]))]
    senders.shared = any(each["in_group"] for each in messages)
    if senders.shared or len({found[1] for _, found in named}) > 1 or len(named) == len(messages):
        for message, found in named:
            message["sender"] = sender_of(message) or found[1]
            message["sender_id"] = found[2] or found[1]
            message["content"] = message["content"][found.end() :]


FORMAT = Format("Hermes", recognises, partial(Documents, parse))
ROWS = Format("Hermes", recognises_row, Rows, is_log=True)
