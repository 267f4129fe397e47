from typing import Any

from bridge.callers import AgentCaller
from bridge.context.composer import Request, serve


def context_for(
    caller: AgentCaller,
    *,
    query: str | None,
    project: str | None,
    named: str | None,
    conversation: str | None,
    role: str | None,
    unproven: bool,
) -> dict[str, Any]:
    """Asking about someone who is not known stores nothing about them."""
    person = caller.find_person(named)
    request = Request(
        person=person,
        agent=caller.agent,
        project_id=caller.scope(person, project).project_id,
        query=query or "",
        conversation=conversation or "",
        role=role or "",
        unproven=unproven,
    )
    return serve(request, caller.actor).json()
