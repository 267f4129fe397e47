"""Chat messages in the shapes of the OpenAI and Anthropic APIs, which many formats embed."""

from collections.abc import Iterator
from datetime import datetime

from conversations.formats import outcomes, wrappers
from conversations.formats.senders import Senders
from conversations.formats.thread import Thread
from conversations.formats.values import (
    Json,
    arguments_of,
    blocks,
    canonical,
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
from conversations.transcript import Origin, Transcript

_ROLES = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "agent", "gpt"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("tool", "function"), "tool"),
}
_ITEM_ROLES = {"function_call": "assistant", "function_call_output": "tool"}


def role_of(message: Json) -> str:
    """One of user, assistant, system and tool; empty for what is not a chat message."""
    role = _ROLES.get(string(message.get("role")).strip().lower())
    return role or _ITEM_ROLES.get(string(message.get("type")), "")


def sender_of(message: Json) -> str:
    return identifier(message.get("sender"), message.get("name"))


class Chat:
    """Keys a message with no id by a hash chained over the messages before it.

    So a history that is sent again, whole and longer, repeats its keys. System prompts and tool
    results stay out of the chain: clients rewrite the one and trim the other between requests.
    """

    def __init__(self, transcript: Transcript, *, human: bool = True, scope: str = "") -> None:
        self.thread = Thread(transcript)
        self.senders = Senders()
        self._human = human
        self._scope = scope or transcript.id
        self._chain = digest(self._scope)

    def part(self) -> Iterator[Transcript]:
        return map(self.senders.resolve, self.thread.part())

    def rest(self) -> Iterator[Transcript]:
        return map(self.senders.resolve, self.thread.rest())

    def close(self) -> Transcript:
        return self.senders.resolve(self.thread.close())

    def add(self, message: Json) -> None:
        role = role_of(message)
        at = moment(message.get("timestamp") or message.get("created_at"))
        if role == "system":
            self.instruct(text_of(message.get("content")), at)
        elif role == "tool":
            content = message.get("content", message.get("output"))
            self._result(message, content, at)
        elif role == "user":
            self._user(message, at)
        elif role == "assistant":
            self._assistant(message, at)

    def instruct(self, text: str, at: datetime | None = None) -> None:
        self.thread.say(digest(self.thread.transcript.id, "system", text), Origin.HARNESS, text, at)

    def _key(self, message: Json, *content: object) -> str:
        self._chain = digest(self._chain, *content)
        if message_id := identifier(message.get("id")):
            return digest(self._scope, message_id, *content)
        return self._chain

    def _user(self, message: Json, at: datetime | None) -> None:
        texts, documents = [], []
        for block in blocks(message.get("content")):
            kind = string(block.get("type"))
            if kind.endswith("tool_result"):
                self._result(block, block.get("content"), at)
            elif kind == "document":
                source = mapping(block.get("source"))
                plain = source.get("data") if source.get("type") == "text" else None
                documents.append((Origin.PASTED, text_of(plain or source.get("content"))))
            elif text := text_of(block):
                texts.append(text)
        if not texts and not documents:
            return
        # SWE-agent hands a command's output back as a user message, and marks it so.
        machine = message.get("is_demo") or message.get("message_type") == "observation"
        pieces = wrappers.split(texts, human=self._human and not machine)
        sender = sender_of(message)
        key = self._key(message, "user", sender, "\n".join(texts))
        if wrappers.typed_in(pieces):
            sender = self.senders.label(identifier(message.get("sender_id")), sender)
        self.thread.hear(key, documents + pieces, at, sender)

    def _assistant(self, message: Json, at: datetime | None) -> None:
        said: list[str] = []
        for block in blocks(message.get("content") or message.get("refusal")):
            kind = string(block.get("type"))
            if kind.endswith("tool_use"):
                self._reply(message, said, at)
                self._call(message, block, block.get("input"), at)
            elif kind.endswith("tool_result"):
                self._result(block, block.get("content"), at)
            elif text := text_of(block):
                said.append(text)
        self._reply(message, said, at)
        calls = objects(decoded(message.get("tool_calls"))) or objects(
            [message.get("function_call")]
        )
        for call in [message] if message.get("type") == "function_call" else calls:
            function = mapping(call.get("function") or call.get("custom")) or call
            arguments = function.get("arguments", function.get("input", function.get("args")))
            self._call(message, {**call, "name": function.get("name")}, arguments, at)

    def _reply(self, message: Json, said: list[str], at: datetime | None) -> None:
        if text := "\n".join(said).strip():
            origin = Origin.SUMMARY if wrappers.is_summary(text) else Origin.AGENT
            self.thread.say(self._key(message, "assistant", text), origin, text, at)
        said.clear()

    def _call(self, message: Json, call: Json, arguments: object, at: datetime | None) -> None:
        call_id, name = identifier(call.get("call_id"), call.get("id")), string(call.get("name"))
        arguments = arguments_of(arguments)
        key = self._key(message, "call", call_id, name, canonical(arguments))
        self.thread.call(key, call_id, name, arguments, at)

    def _result(self, result: Json, content: object, at: datetime | None) -> None:
        listed = result.get("tool_call_ids")
        call_id = identifier(
            result.get("tool_call_id"),
            result.get("tool_use_id"),
            result.get("call_id"),
            listed[0] if isinstance(listed, list) and listed else None,
        )
        output = output_of(content)
        flagged = outcomes.flag(result.get("is_error"))
        if result.get("status") == "error" or string(mapping(content).get("type")).endswith(
            "error"
        ):
            flagged = True
        status = outcomes.status_of(output, flagged=flagged)
        name = string(result.get("name") or result.get("tool_name"))
        if not self.thread.answer(call_id, output, status, name):
            self.thread.say(digest(self._chain, call_id, output), Origin.TOOL, output, at)
