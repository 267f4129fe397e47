"""A scripted model on loopback, which speaks each host's protocol and keeps what it was sent."""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from foundation.ids import new_id

DONE = "Done."


@dataclass
class Call:
    """``name`` is how the name of an offered tool ends. ``arguments`` may be a function of the
    request's text."""

    name: str
    arguments: object


def strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from strings(each)


def text_of(request):
    return "\n".join(strings(request))


def offered(request):
    """Each tool's name, with the namespace that Codex wants back."""
    for tool in request.get("tools") or ():
        inner = tool.get("tools") or tool.get("functionDeclarations")
        for each in inner or [tool.get("function", tool)]:
            yield each.get("name", ""), tool.get("name") if inner else None


class Model(ThreadingHTTPServer):
    """Requests that offer no tools, such as for a title, are answered and not kept."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.script, self.missing = [], [], []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def next_call(self, request):
        if not (tools := dict(offered(request))):
            return None
        self.requests.append(request)
        if not self.script:
            return None
        call = self.script.pop(0)
        name = min((name for name in tools if name.endswith(call.name)), key=len, default=None)
        if name is None:
            self.missing.append((call.name, list(tools)))
            return None
        given = call.arguments
        return name, tools[name], given(text_of(request)) if callable(given) else given


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_arguments):
        pass

    def do_GET(self):
        self.send_error(404)

    do_CONNECT = do_HEAD = do_GET  # noqa: N815

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        speak = next((speak for end, speak in _PROTOCOLS.items() if path.endswith(end)), None)
        if speak is None:
            self.send_error(404)
            return
        events = speak(self.server.next_call(request))
        if speak is _chat and not request.get("stream"):
            [whole, *_rest] = events
            whole["choices"][0]["message"] = whole["choices"][0].pop("delta")
            kind, body = "application/json", json.dumps(whole | {"object": "chat.completion"})
        else:
            kind, body = "text/event-stream", "".join(map(_event, events))
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())


def _event(data):
    if isinstance(data, str):
        return f"data: {data}\n\n"
    return (f"event: {data['type']}\n" if "type" in data else "") + f"data: {json.dumps(data)}\n\n"


def _messages(call):
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": DONE}
    if call:
        block = {"type": "tool_use", "id": f"toolu_{new_id()}", "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[2])}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": new_id(), "type": "message", "role": "assistant", "model": "scripted"}
    stop = {"stop_reason": "tool_use" if call else "end_turn"}
    return [
        {"type": "message_start", "message": message | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]


def _responses(call):
    item = {"type": "message", "role": "assistant"}
    item["content"] = [{"type": "output_text", "text": DONE}]
    if call:
        item = {"type": "function_call", "call_id": new_id(), "name": call[0]}
        item |= {"namespace": call[1], "arguments": json.dumps(call[2])}
    response = {"id": new_id()}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


def _gemini(call):
    part = {"functionCall": {"name": call[0], "args": call[2]}} if call else {"text": DONE}
    return [
        {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
    ]


def _chat(call):
    delta = {"role": "assistant", "content": None if call else DONE}
    if call:
        function = {"name": call[0], "arguments": json.dumps(call[2])}
        delta["tool_calls"] = [
            {"index": 0, "id": f"call_{new_id()}", "type": "function", "function": function}
        ]
    choice = {"index": 0, "delta": delta, "finish_reason": "tool_calls" if call else "stop"}
    chunk = {"id": new_id(), "object": "chat.completion.chunk", "created": 1, "model": "scripted"}
    return [chunk | {"choices": [choice]}, "[DONE]"]


_PROTOCOLS = {
    "/messages": _messages,
    "/responses": _responses,
    ":streamGenerateContent": _gemini,
    "/chat/completions": _chat,
}
