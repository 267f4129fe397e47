"""A server on loopback that plays the replies and faults which LLM providers document."""

import json
import re
import threading
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from pydantic import BaseModel

_STOP_REASONS = {"stop": "end_turn", "length": "max_tokens", "content_filter": "refusal"}


@dataclass
class Received:
    path: str
    headers: dict
    body: dict

    @property
    def system(self):
        return self.body.get("system") or self.body["messages"][0]["content"]

    @property
    def user(self):
        return self.body["messages"][-1]["content"]

    @property
    def data(self):
        found = re.findall(r'<data name="(\w+)">(.*?)</data>', self.user, re.DOTALL)
        return {name: json.loads(value) for name, value in found}


@dataclass
class Raw:
    status: int
    body: object
    headers: dict = field(default_factory=dict)


class FakeLlm(ThreadingHTTPServer):
    """Replies are played in the order given, and the last one repeats."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.script = deque()
        self.last = lambda request: Raw(500, {})
        self.released = threading.Event()

    def say(self, answer, *, finish="stop", tokens=(100, 20)):
        """``answer`` is text, a JSON value, or a function from the request to either."""

        def reply(request):
            value = answer(request) if callable(answer) else answer
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            shape = _SHAPES.get(request.path.partition("?")[0].rpartition("/")[2], _openai)
            body = shape(text, finish, tokens)
            if not request.body.get("stream"):
                return Raw(200, body)
            events = _anthropic_events(body) if shape is _anthropic else body
            stream = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)
            return Raw(200, stream, {"Content-Type": "text/event-stream"})

        self.script.append(reply)

    def play(self, status, body=None, **headers):
        named = {name.replace("_", "-"): str(value) for name, value in headers.items()}
        self.script.append(lambda request: Raw(status, {} if body is None else body, named))

    def stall(self):
        """Say nothing until the test ends or sets ``released``, then hang up."""
        self.script.append(lambda request: self.released.wait(60) and None)

    def hang_up(self):
        self.script.append(lambda request: None)

    def handle_error(self, request, client_address):
        """A client that has timed out has closed its end."""


def _openai(text, finish, tokens):
    message = {"role": "assistant", "content": text, "refusal": None}
    usage = tokens and {
        "prompt_tokens": tokens[0],
        "completion_tokens": tokens[1],
        "total_tokens": sum(tokens),
    }
    choice = {"index": 0, "message": message, "finish_reason": finish}
    return {"id": "chatcmpl-1", "object": "chat.completion", "choices": [choice], "usage": usage}


def _anthropic(text, finish, tokens):
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "content": [{"type": "thinking", "thinking": "{}"}, {"type": "text", "text": text}],
        "stop_reason": _STOP_REASONS[finish],
        "usage": tokens and {"input_tokens": tokens[0], "output_tokens": tokens[1]},
    }


def _anthropic_events(message):
    delta = {"type": "text_delta", "text": message["content"][-1]["text"]}
    stop = {"stop_reason": message["stop_reason"]}
    return [
        {"type": "message_start", "message": message | {"content": [], "model": "fake"}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": message["usage"]},
        {"type": "message_stop"},
    ]


def _responses_events(text, finish, tokens):
    content = [{"type": "output_text", "text": text}]
    item = {"type": "message", "role": "assistant", "content": content}
    usage = {"input_tokens": tokens[0], "output_tokens": tokens[1], "total_tokens": sum(tokens)}
    return [
        {"type": "response.created", "response": {"id": "resp_1"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "resp_1", "usage": usage}},
    ]


def _ollama(text, finish, tokens):
    counts = {"prompt_eval_count": tokens[0], "eval_count": tokens[1]}
    return {"message": {"content": text}, "done": True, "done_reason": finish, **counts}


_SHAPES = {"messages": _anthropic, "responses": _responses_events, "chat": _ollama}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Received(self.path, {k.lower(): v for k, v in self.headers.items()}, body)
        self.server.requests.append(request)
        if self.server.script:
            self.server.last = self.server.script.popleft()
        if reply := self.server.last(request):
            content = (
                reply.body if isinstance(reply.body, str) else json.dumps(reply.body)
            ).encode()
            self.send_response(reply.status)
            for name, value in {"Content-Length": len(content), **reply.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *arguments):
        pass


class Words(BaseModel):
    items: list[str]


def ask_words(text="apples", **options):
    """A question of no consequence, through all that a real one goes through."""
    from learning.llm import ask

    return ask.ask(ask._CHECK, {"text": text}, Words, **options).value.items


@pytest.fixture
def llm(monkeypatch):
    """The fake provider, set as Signoff's LLM."""
    server = FakeLlm()
    threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
    monkeypatch.setenv("SIGNOFF_LLM_URL", f"{server.url}/v1")
    monkeypatch.setenv("SIGNOFF_LLM_MODEL", "test-model")
    # What the client learns of an endpoint lasts for the process, and ports are reused.
    monkeypatch.setattr("learning.llm.client._dialects", {})
    monkeypatch.setattr("learning.llm.ask._resting", {})
    monkeypatch.setenv("SIGNOFF_LLM_BACKOFF", "0")
    monkeypatch.setenv("SIGNOFF_LLM_REST", "0")
    # Summaries would take the replies that are meant for the extractor under test.
    monkeypatch.setenv("SIGNOFF_SEARCH_LLM_SUMMARIES", "false")
    yield server
    server.released.set()
    server.shutdown()
    server.server_close()
