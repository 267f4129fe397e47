"""The messages that a GenAI span carries, in each of the conventions that are in use."""

import re
from dataclasses import dataclass

from conversations.formats.chat import role_of
from conversations.formats.spans import Span
from conversations.formats.values import (
    Json,
    blocks,
    decoded,
    identifier,
    mapping,
    objects,
    output_of,
    string,
    text_of,
)

_INDEX = re.compile(r"\d{1,6}")


@dataclass(slots=True)
class Part:
    """``kind`` is a role for text, else "call" or "result". ``value`` is the text or arguments."""

    kind: str
    value: object
    call_id: str = ""
    name: str = ""


def exchange(span: Span) -> tuple[list[Part], list[Part]]:
    """What went into the model, and what came out."""
    values = dict(span.attributes)
    for event in span.events:
        values |= event["attributes"]
    inputs = _listed(values, "gen_ai.input.messages", "gen_ai.prompt", "llm.input_messages")
    outputs = _listed(values, "gen_ai.output.messages", "gen_ai.completion", "llm.output_messages")
    from_events = _event_messages(span)
    asked = _parts(inputs or from_events[0], "user")
    answered = _parts(outputs or from_events[1], "assistant") or _plain_output(values)
    instructions = _parts([{"parts": decoded(values.get("gen_ai.system_instructions"))}], "system")
    return instructions + asked, answered


def vendor_exchange(span: Span) -> tuple[list[Part], list[Part]]:
    """Google's agent kit records the raw request. It often doubles another instrumentation."""
    request = mapping(decoded(span.attributes.get("gcp.vertex.agent.llm_request")))
    response = mapping(decoded(span.attributes.get("gcp.vertex.agent.llm_response")))
    asked = _parts(objects(request.get("contents")), "user")
    return asked, _parts(objects([response.get("content")]), "assistant")


def _listed(values: Json, *names: str) -> list[Json]:
    for name in names:
        whole = decoded(values.get(name))
        if isinstance(whole, str) and whole:
            # A list that an attribute limit cut short is not somebody's words.
            return [] if whole.lstrip().startswith(("[{", "[\n", '{"')) else [{"content": whole}]
        listed = mapping(whole).get("messages") or whole
        items = listed if isinstance(listed, list) else [listed]
        if found := objects([decoded(item) for item in items]) or _indexed(values, f"{name}."):
            return found
    return []


def _indexed(values: Json, prefix: str) -> list[Json]:
    """``gen_ai.prompt.2.tool_calls.0.name`` and its like, as the messages they spell out."""
    found: dict[int, Json] = {}
    for name, value in values.items():
        if name.startswith(prefix):
            index, _, rest = name[len(prefix) :].partition(".")
            if _INDEX.fullmatch(index):
                rest = rest.removeprefix("message.").removeprefix("tool_call.")
                rest = rest.removeprefix("function.").removeprefix("message_content.")
                found.setdefault(int(index), {})[rest] = value
    return [found[index] for index in sorted(found)]


def _event_messages(span: Span) -> tuple[list[Json], list[Json]]:
    inputs, outputs = [], []
    for event in span.events:
        name, values = event["name"], event["attributes"]
        body = mapping(decoded(values.get("gen_ai.event.content"))) or values
        if name == "gen_ai.choice":
            message = decoded(body.get("message"))
            outputs.append(message if isinstance(message, dict) else {"content": message})
        elif name.endswith(".message"):
            inputs.append({"role": name.split(".")[1], **body})
    return inputs, outputs


def _plain_output(values: Json) -> list[Part]:
    output = values.get("gen_ai.output")
    calls = [call for call in objects(decoded(output)) if "tool.name" in call]
    if calls or not output:
        return [
            Part("call", call.get("tool.args"), name=string(call["tool.name"])) for call in calls
        ]
    return [Part("assistant", output_of(output))]


def _parts(messages: list[Json], default_role: str) -> list[Part]:
    parts: list[Part] = []
    for message in messages:
        role = role_of(message) or ("system" if message.get("role") else default_role)
        content = message.get("parts") or message.get("content") or _indexed(message, "contents.")
        if role == "tool" and "parts" not in message:
            call_id = identifier(message.get("tool_call_id"), message.get("id"))
            parts.append(Part("result", content or "", call_id))
            continue
        inner = objects(decoded(content)) if string(content).startswith("[{") else []
        listed = inner if any("type" in b or "text" in b for b in inner) else blocks(content)
        tool_parts = list(filter(None, map(_tool_part, listed)))
        text = "\n".join(filter(None, map(_text, listed))).strip()
        # Some write a tool's result twice: as its response, and as text.
        if text and not (role == "tool" and tool_parts):
            parts.append(Part(role, text, name=identifier(message.get("name"))))
        calls = objects(decoded(message.get("tool_calls"))) or _indexed(message, "tool_calls.")
        parts += tool_parts
        parts += (_call(mapping(call.get("function")) | call) for call in calls)
    return parts


def _text(block: Json) -> str:
    return (
        string(block.get("content"))
        if block.get("type") == "text" and "content" in block
        else text_of(block)
    )


def _call(call: Json) -> Part:
    arguments = call.get("arguments", call.get("args", call.get("input")))
    return Part("call", arguments, identifier(call.get("id")), string(call.get("name")))


def _tool_part(block: Json) -> Part | None:
    if block.get("type") in ("tool_call", "tool_use"):
        return _call(block)
    if call := mapping(block.get("function_call") or block.get("functionCall")):
        return _call(call)
    result = mapping(block.get("function_response") or block.get("functionResponse"))
    if result or block.get("type") in ("tool_call_response", "tool_result"):
        result = result or block
        value = result.get("response", result.get("result", result.get("content")))
        call_id = identifier(result.get("id"), result.get("tool_use_id"))
        return Part("result", value, call_id, string(result.get("name")))
    return None
