"""Small builders and views shared by the tests of the readers."""

import io
import json
import uuid

from conversations import formats
from conversations.transcript import Origin, Problem, Transcript


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def results(data):
    data = data if isinstance(data, bytes) else lines(data)
    return list(formats.read(io.BytesIO(data), "file"))


def transcripts(data):
    return [each for each in results(data) if isinstance(each, Transcript)]


def problems(data):
    return [each for each in results(data) if isinstance(each, Problem)]


def turns(*files):
    """What a store holds after these files: each key once, with its latest outcome."""
    found = (turn for data in files for each in transcripts(data) for turn in each.turns)
    return list({turn.key: turn for turn in found}.values())


def said(origin, *files):
    return [turn.text for turn in turns(*files) if turn.origin is origin and not turn.call]


def typed(*files):
    return said(Origin.TYPED, *files)


def calls(*files):
    return [turn.call for turn in turns(*files) if turn.call]


def statuses(*files):
    return [call.status.value for call in calls(*files)]


def user(text, **fields):
    return {"role": "user", "content": text, **fields}


def assistant(text, *tool_calls):
    requests = [
        {"id": call_id, "type": "function", "function": {"name": name, "arguments": "{}"}}
        for call_id, name in tool_calls
    ]
    return {"role": "assistant", "content": text, "tool_calls": requests}


def tool(call_id, text):
    return {"role": "tool", "tool_call_id": call_id, "content": text}


def claude(kind, content, **fields):
    return {
        "type": kind,
        "uuid": str(uuid.uuid4()),
        "sessionId": "s1",
        "timestamp": "2026-03-01T09:00:00Z",
        "message": {"role": kind, "content": content},
        **fields,
    }


def codex(kind, **payload):
    return {"timestamp": "2026-03-01T09:00:00Z", "type": kind, "payload": payload}


def pi(role, content, **fields):
    return {"type": "message", "message": {"role": role, "content": content, **fields}}


def chatgpt(*messages, **fields):
    nodes = {"root": {"message": None}}
    for number, (role, text, *more) in enumerate(messages):
        content = {"content_type": "text", "parts": [text]}
        message = {"author": {"role": role}, "content": content, **(more[0] if more else {})}
        nodes[f"n{number}"] = {"parent": list(nodes)[-1], "message": message}
    return {"id": "g1", "mapping": nodes, "current_node": list(nodes)[-1], **fields}


def span(name, start, attributes, *, parent="", trace="t1", **fields):
    pairs = [
        {"key": key, "value": {"stringValue": v if isinstance(v, str) else json.dumps(v)}}
        for key, v in attributes.items()
    ]
    nanoseconds = (1_772_355_600 + start) * 10**9
    return {
        "traceId": trace,
        "spanId": name,
        "parentSpanId": parent,
        "startTimeUnixNano": str(nanoseconds),
        "endTimeUnixNano": str(nanoseconds + 10**8),
        "attributes": pairs,
        **fields,
    }


def chat_span(name, start, asked, answered, extra=None, **fields):
    def message(role, part):
        return {
            "role": role,
            "parts": [{"type": "text", "content": part} if isinstance(part, str) else part],
        }

    attributes = {
        "gen_ai.operation.name": "chat",
        "gen_ai.input.messages": [message(*each) for each in asked],
        "gen_ai.output.messages": [message("assistant", answered)],
    }
    return span(name, start, attributes | (extra or {}), **fields)


def otlp(*spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": list(spans)}]}]}


WORDS = "I live in Málaga, 你好 🙂"
AT = "2026-03-01T09:00:00Z"
USE = {"type": "tool_use", "id": "c1", "name": "run", "input": {"command": "ls"}}
RESULT = {"type": "tool_result", "tool_use_id": "c1", "content": "Error: no", "is_error": True}
CHAT = [user(WORDS), assistant("On it.", ("c1", "run")), tool("c1", "Error: no")]

# One conversation in every format: the person types WORDS, and one call fails.
EXAMPLES = {
    "claude-code": [claude("user", WORDS), claude("assistant", [USE]), claude("user", [RESULT])],
    "codex": [
        codex("session_meta", id="r1", cwd="/work/shop", source="cli"),
        codex("response_item", type="message", role="user", content=[{"text": WORDS}]),
        codex("event_msg", type="user_message", message=WORDS),
        codex("response_item", type="function_call", name="run", call_id="c1", arguments="{}"),
        codex("response_item", type="function_call_output", call_id="c1", output="Exit code: 2"),
    ],
    "pi": [
        {"type": "session", "id": "p1", "timestamp": AT},
        pi("user", WORDS),
        pi("assistant", [{"type": "toolCall", "id": "c1", "name": "run", "arguments": {}}]),
        pi("toolResult", "no", toolCallId="c1", isError=True),
    ],
    "gemini-cli": [
        {"sessionId": "m1", "projectHash": "abc", "startTime": AT},
        {"id": "1", "type": "user", "content": [{"text": WORDS}]},
        {
            "id": "2",
            "type": "gemini",
            "content": "",
            "toolCalls": [{"name": "run", "status": "error"}],
        },
    ],
    "chatgpt": [
        chatgpt(
            ("user", WORDS),
            ("assistant", "1/0", {"recipient": "python"}),
            ("tool", "no", {"metadata": {"aggregate_result": {"status": "failed_with_exception"}}}),
        )
    ],
    "claude-ai": [
        {
            "uuid": "a1",
            "chat_messages": [
                {"uuid": "1", "sender": "human", "text": WORDS, "created_at": AT},
                {"uuid": "2", "sender": "assistant", "content": [USE, RESULT]},
            ],
        }
    ],
    "hermes": [{"id": "h1", "source": "cli", "system_prompt": "Help.", "messages": CHAT}],
    "atif": [
        {
            "schema_version": "ATIF-v1.6",
            "session_id": "f1",
            "steps": [
                {"step_id": 1, "source": "user", "message": WORDS},
                {
                    "step_id": 2,
                    "source": "agent",
                    "tool_calls": [{"tool_call_id": "c1", "function_name": "run"}],
                    "observation": {"results": [{"content": "Error: no"}]},
                },
            ],
        }
    ],
    "openai": [{"model": "gpt", "messages": CHAT}],
    "anthropic": [
        {
            "system": "Help.",
            "messages": [user(WORDS), {"role": "assistant", "content": [USE]}, user([RESULT])],
        }
    ],
    "signoff": [{"id": "c1", "started_at": AT, "messages": CHAT}],
    "otel": [
        otlp(
            chat_span("a", 0, [("user", WORDS)], {"type": "tool_call", "id": "c1", "name": "run"}),
            span(
                "b",
                1,
                {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "run"},
                status={"code": 2},
            ),
        )
    ],
}
