from ninja import Router
from pydantic import BaseModel, Field

from bridge.connect.briefing import Briefing, BriefingRequest, brief
from bridge.connect.watcher import read_soon
from signoff.api.auth import AgentRequest

router = Router(tags=["Conversations"])


class HistoryNews(BaseModel):
    ended: str | None = Field(None, max_length=256, description="A conversation that is over.")


class Reading(BaseModel):
    watched: bool


@router.post("/history/read", response={202: Reading})
def read_history(request: AgentRequest, body: HistoryNews) -> Reading:
    """Have the agent's watched folder read now. Only what a person connected is ever read."""
    person, agent = request.auth.find_person(None), request.auth.agent
    watched = person is not None and read_soon(person=person, agent=agent, ended=body.ended or "")
    return Reading(watched=watched)


@router.post("/briefing", response=Briefing)
def get_briefing(request: AgentRequest, body: BriefingRequest) -> Briefing:
    """For a connected host's hook: what this conversation has not been given yet."""
    return brief(request.auth, body)
