from ninja import Router
from pydantic import BaseModel, Field

from conversations.projects import ensure_project, place_of
from signoff.api.auth import AgentRequest
from signoff.api.shapes import PersonName, ProjectName
from skills.lessons import events

router = Router(tags=["Events"])


class ReportedEvent(events.Event):
    person: PersonName = None
    project: ProjectName = None


class Counted(BaseModel):
    counted: bool = Field(description="False for a known key, and for words that correct nothing.")


@router.post("/events", response={202: Counted})
def report_event(request: AgentRequest, body: ReportedEvent) -> Counted:
    """Report a signal for lessons, from work whose conversation you don't send."""
    caller = request.auth
    events.check_learning(caller.agent)
    person = caller.ensure_person(body.person)
    project = ensure_project(person, place_of(body.project)) if body.project else None
    counted = events.report(person=person, agent=caller.agent, project=project, event=body)
    return Counted(counted=counted)
