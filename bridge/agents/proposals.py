"""Putting something in the inbox, which is all that an agent can do to an item."""

from typing import Any

from django.utils.translation import gettext as _

from bridge.agents.states import state
from bridge.callers import AgentCaller
from conversations.projects import ensure_project, place_of
from conversations.store import PausedError
from foundation.errors import InvalidError
from foundation.people.models import Person
from foundation.safety.secrets import mask
from foundation.tokens import conf, limits
from learning.review import proposals
from learning.review.kinds import kind_named, listed_kinds
from learning.review.models import Scope


def propose(
    caller: AgentCaller, *, kind: str, text: str, named: str | None, project: str | None
) -> dict[str, Any]:
    """A repeat gives the state of the item that it repeats, with none of that item's words."""
    if kind not in (names := [each.name for each in listed_kinds()]):
        raise InvalidError(_("The kind must be one of: %s.") % ", ".join(names))
    spec = kind_named(kind)
    own_words = spec.text(spec.parse(mask(text)))
    person = admit(caller, caller.ensure_person(named))
    place = ensure_project(person, place_of(project)) if project and project.strip() else None
    item = proposals.add(
        person=person,
        kind=kind,
        text=text,
        actor=caller.actor,
        scope=Scope(project_id=place.pk if place else None),
        agent=caller.agent,
    )
    return {
        **state(item),
        "person": person.identifier,
        "text": own_words,
        "flags": item.head.flags,
        "evidence": [],
    }


def admit(caller: AgentCaller, person: Person) -> Person:
    """Whatever an agent puts in the inbox passes here first."""
    if person.paused:
        raise PausedError
    limits.spend(conf.PROPOSALS_PER_MINUTE, caller.key)
    return person
