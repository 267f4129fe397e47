"""The wire formats, and what their servers mean by their replies."""

import json
import re
from dataclasses import dataclass, replace
from typing import Any

from django.utils.translation import gettext as _

from learning.llm import conf, faults, ollama
from learning.llm.endpoint import Endpoint
from learning.llm.errors import UnavailableError

_CUT_OFF = ("length", "max_tokens", "model_context_window_exceeded")
_REFUSED = ("content_filter", "refusal", "sensitive")
# OpenAI's 400 for a model that has spent its whole allowance on reasoning.
_OUT_OF_ROOM = b"output limit was reached"
_INPUT_COUNTS = (
    "prompt_tokens",
    "input_tokens",
    "cache_creation_input_tokens",
    "cache_read_input_tokens",
)


@dataclass(frozen=True, slots=True)
class Request:
    system: str
    user: str
    schema: dict[str, Any]
    max_tokens: int
    seconds: float
    context: int = conf.LOCAL_CONTEXT


@dataclass(frozen=True, slots=True)
class Reply:
    """The counts are None where the server gave none."""

    text: str
    cut_off: bool = False
    refused: bool = False
    tokens_in: int | None = None
    tokens_out: int | None = None
    by_ollama: bool = False


@dataclass(frozen=True, slots=True)
class Dialect:
    """The optional parameters that a server takes. "OpenAI-compatible" servers differ in all."""

    format: str = "json_schema"
    limit: str = "max_tokens"
    temperature: bool = True
    # llama.cpp and vLLM switch a model's reasoning off through its chat template.
    template: bool = False
    # Whether to use Ollama's own API. None: it has not been tried.
    native: bool | None = None

    @classmethod
    def first_for(cls, endpoint: Endpoint) -> "Dialect":
        known = endpoint.speaks_ollama or endpoint.api
        return cls(template=endpoint.is_local, native=endpoint.speaks_ollama if known else None)

    def without(self, complaint: str) -> "Dialect | None":
        """A plainer dialect that avoids what the server complained of, if there is one."""
        if self.limit == "max_tokens" and "max_completion_tokens" in complaint:
            return replace(self, limit="max_completion_tokens", template=False)
        if self.template and re.search(r"chat_template|enable_thinking", complaint):
            return replace(self, template=False)
        if self.temperature and "temperature" in complaint:
            return replace(self, temperature=False)
        if self.format and re.search(r"format|json_|output_config|schema|structured", complaint):
            return replace(self, format="json_object" if self.format == "json_schema" else "")
        return None


def headers(endpoint: Endpoint) -> dict[str, str]:
    if endpoint.speaks_anthropic:
        key = {"x-api-key": endpoint.key} if endpoint.key else {}
        return {"anthropic-version": "2023-06-01", **key}
    return {"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}


def body(endpoint: Endpoint, request: Request, dialect: Dialect) -> dict[str, Any]:
    user = {"role": "user", "content": request.user}
    sent: dict[str, Any] = {"model": endpoint.model, dialect.limit: request.max_tokens}
    if endpoint.speaks_anthropic:
        sent |= {"system": request.system, "messages": [user]}
        if dialect.format == "json_schema":
            sent["output_config"] = {"format": {"type": "json_schema", "schema": request.schema}}
        return sent
    sent["messages"] = [{"role": "system", "content": request.system}, user]
    may_think = bool(conf.THINKING_TOKENS())
    if dialect.native:
        return {
            "model": endpoint.model,
            "messages": sent["messages"],
            "format": request.schema if dialect.format == "json_schema" else "json",
            "options": {
                "num_ctx": request.context,
                "num_predict": request.max_tokens,
                "temperature": 0,
            },
            # Otherwise it drops what does not fit, instructions first, and says nothing.
            "truncate": False,
            "shift": False,
            "stream": False,
        } | ({} if may_think else {"think": False})
    if dialect.template and not may_think:
        sent["chat_template_kwargs"] = {"enable_thinking": False}
    if dialect.temperature:
        sent["temperature"] = 0
    if dialect.format:
        sent["response_format"] = {"type": dialect.format}
    if dialect.format == "json_schema":
        schema = {"name": "answer", "strict": True, "schema": request.schema}
        sent["response_format"]["json_schema"] = schema
    return sent


def read(endpoint: Endpoint, status: int, content: bytes, retry_after: float | None) -> Reply:
    try:
        parsed = json.loads(content)
    except (ValueError, RecursionError):
        parsed = None
    # Gemini puts an error in an array.
    document = _dict(next(iter(_list(parsed)), parsed))
    minimax = _dict(document.get("base_resp"))
    if status != 200 or document.get("error") or minimax.get("status_code"):
        if _OUT_OF_ROOM in content:
            return Reply("", cut_off=True)
        error = _dict(document.get("error")) or minimax or document
        raise faults.explained(endpoint, status, error, retry_after)
    if "done" in document and "message" in document:
        document = ollama.as_completion(document)
    if "choices" not in document and "content" not in document:
        raise UnavailableError(
            _(
                "%s answered, but not as a chat API does. Check that the URL is the"
                " API's base URL, which usually ends in /v1."
            )
            % endpoint.host
        )
    choice = _dict(next(iter(_list(document.get("choices"))), None))
    message = _dict(choice.get("message")) or document
    reason = choice.get("finish_reason") or document.get("stop_reason")
    usage = document.get("usage")
    tokens_in = input_tokens(usage)
    tokens_out = count_tokens(usage, "completion_tokens", "output_tokens")
    if total := count_tokens(usage, "total_tokens"):
        # Some servers count reasoning only in the total.
        tokens_out = max(tokens_out or 0, total - (tokens_in or 0))
    refused = reason in _REFUSED or bool(message.get("refusal"))
    by_ollama = document.get("system_fingerprint") == ollama.FINGERPRINT
    return Reply(_text(message), reason in _CUT_OFF, refused, tokens_in, tokens_out, by_ollama)


def _text(message: dict[str, Any]) -> str:
    content = message.get("content")
    if isinstance(content, str):
        return content
    blocks = [_dict(block) for block in _list(content)]
    return "".join(str(block.get("text", "")) for block in blocks if block.get("type") == "text")


def input_tokens(usage: object) -> int | None:
    return count_tokens(usage, *_INPUT_COUNTS)


def count_tokens(usage: object, *names: str) -> int | None:
    counts = [_dict(usage).get(name) for name in names]
    return sum(n for n in counts if isinstance(n, int) and 0 < n < 2**28) or None


def _dict(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
