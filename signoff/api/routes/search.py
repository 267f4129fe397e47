from datetime import date
from typing import Literal

from django.http import HttpResponse
from ninja import Query, Router
from pydantic import BaseModel, Field

from bridge.agents.history import search_history
from features.search.engine import DEFAULT_LIMIT, MOST_RESULTS
from features.search.filters import Filters
from signoff.api import shapes
from signoff.api.auth import AgentRequest
from signoff.api.bodies import json_response

router = Router(tags=["Conversations"])


class Search(BaseModel):
    q: str
    limit: int = Field(DEFAULT_LIMIT, description=f"One over {MOST_RESULTS} is lowered to it.")
    person: shapes.PersonName = None
    agent: str = ""
    project: str = ""
    since: date | None = None
    until: date | None = None
    tool: str = ""
    errors: bool | None = Field(None, description="Whether a tool call failed in it.")
    outcome: Literal["", "success", "failure", "unknown"] = ""


class Hit(shapes.Open):
    conversation: str | None
    score: float
    snippet: str
    type: Literal["quoted_history", "approved_item"]


@router.get("/search", response=list[Hit])
def search(request: AgentRequest, asked: Query[Search]) -> HttpResponse:
    """Search the person's conversations, best first. The token needs the `search` scope."""
    filters = Filters(**asked.model_dump(exclude={"q", "limit", "person"}))
    return json_response(
        search_history(
            request.auth, query=asked.q, limit=asked.limit, named=asked.person, filters=filters
        )
    )
