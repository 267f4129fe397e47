"""Requests to Anthropic's Messages API, with or without their responses."""

from functools import partial

from conversations.formats import openai_chat, own
from conversations.formats.thread import Format
from conversations.formats.values import Json, mapping, string


def _request_of(record: Json) -> Json:
    return mapping(record.get("params")) or openai_chat.request_of(record)


def recognises(record: Json) -> bool:
    request = _request_of(record)
    if not isinstance(request.get("messages"), list):
        return False
    if "choices" in openai_chat.body_of(record, "response"):
        return False
    return "system" in request or string(request.get("model")).startswith("claude")


def conversation(record: Json) -> Json:
    request, response = _request_of(record), openai_chat.body_of(record, "response")
    reply = [{"role": "assistant", "content": response["content"]}] if "content" in response else []
    return {
        **own.envelope_of(record, request, response),
        "system": request.get("system"),
        "messages": [*request["messages"], *reply],
    }


FORMAT = Format("Anthropic messages", recognises, partial(own.Parser, "anthropic", conversation))
