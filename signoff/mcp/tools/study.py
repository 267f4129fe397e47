"""The tools with which a person's own agent studies their history. An answer can only propose."""

from typing import Annotated, Any

from pydantic import Field

from bridge.agents import study
from bridge.callers import AgentCaller
from foundation.tokens.models import TokenScope
from signoff.api import shapes
from signoff.mcp.registry import tool


@tool(scope=TokenScope.STUDY)
def study_next(
    caller: AgentCaller,
    project: shapes.ProjectName = None,
    all_projects: Annotated[bool, Field(description="Only if the person asked for it.")] = False,
    person: shapes.PersonName = None,
) -> dict[str, Any]:
    """Fetch the next packet of the person's past conversations, when they ask you to study their
    history. Its prompt says what to do. A null packet means that all is read."""
    return study.next_packet(caller, named=person, project=project, everything=all_projects)


@tool(scope=TokenScope.STUDY)
def study_answer(
    caller: AgentCaller,
    packet: Annotated[str, Field(description="The id from study_next.")],
    notes: Annotated[list[dict[str, Any]], Field(description="As the packet describes them.")],
    person: shapes.PersonName = None,
) -> dict[str, Any]:
    """Hand in your notes on a packet. Those that hold up wait for the person's approval."""
    return study.answer(caller, packet=packet, notes=notes, named=person)
