"""The tools that write. None of them can put a word before an agent: a person does that."""

from typing import Annotated, Any, Literal

from pydantic import Field

from bridge.agents import profile, proposals, states
from bridge.agents.kind import LONGEST_REASON
from bridge.callers import AgentCaller
from signoff.api import shapes
from signoff.mcp.registry import tool


@tool()
def propose(
    caller: AgentCaller,
    kind: Annotated[str, Field(description="fact, preference, skill, lesson or methodology")],
    text: Annotated[str, Field(description="As an agent should read it. A skill: its SKILL.md.")],
    project: Annotated[
        str | None,
        Field(max_length=4096, description="A name or folder, if it holds only in that project."),
    ] = None,
    person: shapes.PersonName = None,
) -> dict[str, Any]:
    """Propose something that is worth remembering. It waits in the person's inbox, and takes
    effect only if they approve it."""
    return proposals.propose(caller, kind=kind, text=text, named=person, project=project)


@tool()
def request_profile_change(
    caller: AgentCaller,
    change: Literal["edit", "remove", "clear"],
    item: Annotated[str, Field(description="To edit or remove: its id from view_profile.")] = "",
    text: Annotated[str, Field(max_length=4096, description="For an edit, the new text.")] = "",
    reason: Annotated[str, Field(max_length=LONGEST_REASON)] = "",
    project: shapes.ProjectName = None,
    person: shapes.PersonName = None,
) -> dict[str, Any]:
    """Ask the person to edit or remove one fact or preference, or to clear their whole profile.
    The request goes to their inbox, and nothing changes until they approve it."""
    return profile.request_change(
        caller,
        change=profile.Change(change),
        item_id=item,
        text=text,
        reason=reason,
        named=person,
        project=project,
    )


@tool()
def report_outcome(
    caller: AgentCaller, item: str, result: shapes.Result, key: shapes.OutcomeKey = None
) -> dict[str, Any]:
    """Report whether a skill, lesson, playbook or rule that you were given worked, by its id."""
    return states.report(caller, item, result, key or "")
