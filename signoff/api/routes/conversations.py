from typing import Any

from ninja import Router
from pydantic import BaseModel, Field

from conversations.formats import own
from conversations.formats.conf import too_long
from conversations.store import store
from signoff.api.auth import AgentRequest
from signoff.api.bodies import parse_with_long_texts

router = Router(tags=["Conversations"])

# The format's own reader checks the body, as it does a file. This only describes it.
_BODY = {
    "type": "object",
    "required": ["messages"],
    "properties": {
        "id": {"type": "string", "description": "Send it again to extend the conversation."},
        "person": {"type": "string", "description": "Default: the token's person, else `me`."},
        "project": {"type": "string"},
        "started_at": {"type": "string", "format": "date-time"},
        "outcome": {"enum": ["success", "failure"]},
        "ended": {"type": "boolean", "description": "No more messages will follow."},
        "messages": {
            "type": "array",
            "minItems": 1,
            "description": "OpenAI chat messages, tool calls included.",
            "items": {
                "type": "object",
                "required": ["role"],
                "properties": {
                    "role": {"enum": ["system", "developer", "user", "assistant", "tool"]},
                    "content": {"type": ["string", "array", "null"]},
                },
            },
        },
    },
    "examples": [{"id": "c1", "messages": [{"role": "user", "content": "I live in Lisbon."}]}],
}


class Stored(BaseModel):
    """The counts are of what was new."""

    id: str
    created: bool
    turns: int
    typed_turns: int
    tool_calls: int
    tool_errors: int
    skipped: list[str] = Field(description="What was left out, and why.")


@router.post(
    "/conversations",
    response={202: Stored},
    openapi_extra={
        "requestBody": {"required": True, "content": {"application/json": {"schema": _BODY}}}
    },
)
def store_conversation(request: AgentRequest) -> dict[str, Any]:
    """Store a conversation as the token's agent, or extend it. The answer means it is durable."""
    body, has_cut = parse_with_long_texts(request)
    transcript = own.parse(body)
    added = store(
        transcript=transcript,
        person=request.auth.ensure_person(transcript.person),
        agent=request.auth.agent,
        ended=body.get("ended") is True,
    )
    skipped = [too_long()] if has_cut or added.shortened else []
    return {**vars(added), "id": transcript.id, "skipped": skipped}
