"""ChatGPT's data export: ``conversations.json``, in which each conversation is a tree."""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import partial

from conversations.formats import outcomes, wrappers
from conversations.formats.senders import Senders
from conversations.formats.thread import NO_TEXT, Documents, Format, SkippedError, Thread
from conversations.formats.values import (
    Json,
    decoded,
    digest,
    identifier,
    mapping,
    moment,
    sequence,
    string,
    text_of,
)
from conversations.transcript import CallStatus, Origin, Transcript, Turn

_NOT_SAID = ("thoughts", "reasoning_recap", "model_editable_context")
_CITATION = re.compile("【[^【】\n]{0,200}†[^【】\n]{0,400}】|[\ue203\ue204\ue206]")
_WIDGET = re.compile("\ue200([^\ue200\ue201]*)\ue201")
_FENCED = re.compile(r"```(.*?)```", re.DOTALL)


def recognises(record: Json) -> bool:
    return isinstance(record.get("mapping"), dict) and not record.keys().isdisjoint(
        ("current_node", "create_time", "conversation_id", "title")
    )


def parse(record: Json) -> Iterator[Transcript]:
    if record.get("is_do_not_remember"):
        raise SkippedError("marked in ChatGPT as not to be remembered (is_do_not_remember)")
    nodes = {name: node for name, node in record["mapping"].items() if isinstance(node, dict)}
    branch = _branch(nodes, string(record.get("current_node")))
    started_at = moment(record.get("create_time"))
    name = identifier(record.get("conversation_id"), record.get("id"))
    name = name or digest(started_at, record.get("title"), branch[:2])
    title = string(record.get("title"))
    chat = _Chat(Transcript(name, "chatgpt", title=title, agent="chatgpt", started_at=started_at))
    for node in branch:
        chat.add(node, mapping(nodes[node].get("message")))
    if not chat.thread.transcript.turns:
        raise SkippedError(NO_TEXT)
    yield chat.senders.resolve(chat.thread.close())


def _branch(nodes: dict[str, Json], current: str) -> list[str]:
    """The messages on screen when the chat was left. Their siblings are edits and retries."""
    parents = {
        child: name
        for name, node in nodes.items()
        for child in sequence(node.get("children"))
        if isinstance(child, str) and child in nodes
    }
    parents |= {name: node["parent"] for name, node in nodes.items() if string(node.get("parent"))}
    if current not in nodes:
        leaves = nodes.keys() - parents.values()
        newest_last = sorted((n for n in nodes if n in leaves), key=lambda n: _time(nodes[n]))
        current = newest_last[-1] if newest_last else ""
    path: dict[str, None] = {}
    while current in nodes and current not in path:
        path[current] = None
        current = parents.get(current, "")
    return list(reversed(path))


def _time(node: Json) -> float:
    at = moment(mapping(node.get("message")).get("create_time"))
    return at.timestamp() if at else 0


class _Chat:
    def __init__(self, transcript: Transcript) -> None:
        self.thread = Thread(transcript)
        self.senders = Senders()
        self._call: Turn | None = None

    def add(self, node: str, message: Json) -> None:
        author, content = mapping(message.get("author")), mapping(message.get("content"))
        metadata, role = mapping(message.get("metadata")), author.get("role")
        at, text = moment(message.get("create_time")), _text(content)
        key = self.thread.key(node, role, text)
        recipient = string(message.get("recipient")) or "all"
        if content.get("content_type") in _NOT_SAID:
            return
        if content.get("content_type") == "user_editable_context" or metadata.get(
            "is_user_system_message"
        ):
            self._custom_instructions(content, metadata)
        elif role == "tool":
            self._result(key, text, content, metadata, at)
        elif role == "assistant" and recipient != "all":
            self._call = self.thread.call(key, key, recipient, text, at)
        elif role == "assistant":
            if self.thread.say(key, Origin.AGENT, _without_citations(text), at):
                self._call = None
        elif role == "user" and content.get("content_type") != "tether_quote":
            self._call = None
            human = not metadata.get("is_visually_hidden_from_conversation")
            sender = self.senders.label("", identifier(author.get("name")))
            self.thread.hear(key, wrappers.split([text], human=human), at, sender)
        else:
            self.thread.say(key, Origin.HARNESS, text, at)

    def _custom_instructions(self, content: Json, metadata: Json) -> None:
        """Written once in the settings and repeated in every chat, so keyed by their words."""
        written = mapping(metadata.get("user_context_message_data"))
        texts = []
        for plain, framed in (
            ("about_user_message", "user_profile"),
            ("about_model_message", "user_instructions"),
        ):
            frame = string(content.get(framed))
            texts.append(string(written.get(plain)) or "\n".join(_FENCED.findall(frame)) or frame)
        text = "\n\n".join(texts).strip()
        at = self.thread.transcript.started_at
        self.thread.say(digest("chatgpt", "custom instructions", text), Origin.TYPED, text, at)

    def _result(
        self, key: str, text: str, content: Json, metadata: Json, at: datetime | None
    ) -> None:
        if self._call is None or self._call.call is None:
            self.thread.say(key, Origin.TOOL, text, at)
            return
        call = self._call.call
        state = string(mapping(metadata.get("aggregate_result")).get("status"))
        failed = content.get("content_type") == "system_error" or state.startswith("failed")
        status = outcomes.status_of(text, flagged=failed or call.status is CallStatus.FAILED)
        # One call can be answered by several nodes in a row, a page each.
        output = f"{call.output}\n{text}".strip() if len(call.output) < 1_000_000 else call.output
        self.thread.settle(
            self._call, output, CallStatus.CANCELLED if state == "cancelled" else status
        )


def _text(content: Json) -> str:
    return text_of(content.get("parts")) or string(content.get("text") or content.get("result"))


def _without_citations(text: str) -> str:
    return _CITATION.sub("", _WIDGET.sub(_widget_text, text))


def _widget_text(widget: re.Match[str]) -> str:
    """A named thing is drawn as a widget, and its name is part of the sentence."""
    kind, _, data = widget[1].partition("\ue202")
    values = sequence(decoded(data))
    return string(values[1]) if kind.endswith("entity") and len(values) > 1 else ""


FORMAT = Format("ChatGPT exports", recognises, partial(Documents, parse))
