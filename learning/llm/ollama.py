"""Ollama's own chat API. Its OpenAI-compatible route has no way to ask for a larger context."""

from typing import Any
from urllib.parse import urlsplit

PORT = 11434
# How it signs a reply on its OpenAI-compatible route.
FINGERPRINT = "fp_ollama"


def url(given: str) -> str:
    parts = urlsplit(given)
    path = parts.path.rstrip("/").removesuffix("/completions").removesuffix("/chat")
    base = path.removesuffix("/v1").removesuffix("/api")
    return parts._replace(path=f"{base}/api/chat", fragment="").geturl()


def as_completion(document: dict[str, Any]) -> dict[str, Any]:
    """Its reply, in OpenAI's shape."""
    choice = {"message": document["message"], "finish_reason": document.get("done_reason")}
    usage = {
        "prompt_tokens": document.get("prompt_eval_count"),
        "completion_tokens": document.get("eval_count"),
    }
    return {"choices": [choice], "usage": usage}
