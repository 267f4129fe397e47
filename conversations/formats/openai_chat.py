"""Requests to OpenAI's Chat Completions or Responses API, with or without their responses."""

from functools import partial

from conversations.formats import own
from conversations.formats.thread import Format
from conversations.formats.values import Json, mapping, objects, sequence


def body_of(record: Json, field: str) -> Json:
    """Logs and batch files keep a request or response bare, or under ``body``."""
    part = mapping(record.get(field))
    return mapping(part.get("body")) or part


def request_of(record: Json) -> Json:
    return body_of(record, "request") or mapping(record.get("body")) or record


def recognises(record: Json) -> bool:
    request = request_of(record)
    has_history = isinstance(request.get("messages", request.get("input")), list)
    return has_history and (request is not record or "model" in record)


def conversation(record: Json) -> Json:
    request, response = request_of(record), body_of(record, "response")
    replies = [choice.get("message") for choice in objects(response.get("choices"))[:1]]
    history = sequence(request.get("messages", request.get("input")))
    return {
        **own.envelope_of(record, request, response),
        "system": request.get("instructions"),
        "messages": [*history, *(replies or objects(response.get("output")))],
    }


FORMAT = Format("OpenAI messages", recognises, partial(own.Parser, "openai", conversation))
