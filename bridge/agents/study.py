"""A person's own agent as the reader of their history. Packets hold words that nobody approved."""

from typing import Any

from django.utils.translation import gettext as _

from bridge.callers import AgentCaller
from foundation.errors import ForbiddenError
from foundation.people.models import Person
from foundation.tokens.models import TokenScope
from learning.study import exchange, sizes
from learning.study.models import OpenPacket

# Hosts cut a tool's result at about 25,000 tokens.
_LARGEST_PACKET = 18_000


def next_packet(
    caller: AgentCaller, *, named: str | None, project: str | None, everything: bool
) -> dict[str, Any]:
    _require(caller)
    if (person := caller.find_person(named)) is None:
        return {"packet": None}
    project_id = caller.scope(person, project).project_id
    if everything:
        caller.require(TokenScope.STUDY_ALL)
        project_id = None
    elif not (project or caller.project):
        raise ForbiddenError(_("Name the project to study, or ask for all of them."))
    elif project_id is None:
        return {"packet": None}
    else:
        _check_project(caller, person, project_id)
    size = sizes.for_agent(_LARGEST_PACKET)
    return exchange.fetch(person=person, project_id=project_id, size=size, actor=caller.actor)


def answer(
    caller: AgentCaller, *, packet: str, notes: list[Any], named: str | None
) -> dict[str, Any]:
    _require(caller)
    person = caller.find_person(named)
    found = exchange.find(packet, OpenPacket.objects.filter(person=person))
    _check_project(caller, found.person, found.project_id)
    size = sizes.for_agent(_LARGEST_PACKET)
    return exchange.answer(packet=found, given={"notes": notes}, size=size, actor=caller.actor)


def _require(caller: AgentCaller) -> None:
    if TokenScope.STUDY_ALL not in caller.scopes:
        caller.require(TokenScope.STUDY)


def _check_project(caller: AgentCaller, person: Person, project_id: str | None) -> None:
    """An agent that was started in a folder is kept to that one."""
    if caller.project and project_id != caller.scope(person, None).project_id:
        caller.require(TokenScope.STUDY_ALL)
