"""A person's profile as an agent sees it, and the agent's requests to change it."""

from enum import StrEnum
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from bridge.agents.kind import Removal, RemovalKind
from bridge.agents.proposals import admit
from bridge.agents.states import state
from bridge.callers import AgentCaller
from foundation.audit.actors import Actor, ActorKind
from foundation.errors import ConflictError, InvalidError, NotFoundError
from foundation.people.directory import lock
from foundation.people.models import Person
from foundation.safety.secrets import mask
from learning.review import proposals, revisions
from learning.review.drafts import Draft, Source
from learning.review.kinds import plain_errors
from learning.review.models import Item, Scope
from profiles.tags.actions import tags_in_effect

KINDS = {"fact": "facts", "preference": "preferences"}


class Change(StrEnum):
    EDIT = "edit"
    REMOVE = "remove"
    CLEAR = "clear"


def view(caller: AgentCaller, named: str | None, project: str | None) -> dict[str, Any]:
    """All of it: unlike the context block, this has no budget."""
    person = caller.find_person(named)
    scope = caller.scope(person, project)
    shape: dict[str, Any] = {key: [] for key in KINDS.values()}
    for item in _items(person, scope):
        assert item.approved is not None
        kind = item.spec.facet(item.approved.payload)
        shape[KINDS[item.kind]].append({"id": item.pk, "type": kind, "text": item.approved.text})
    tags = {name: tag.value for name, tag in tags_in_effect(person, scope).items()}
    return {"person": caller.identifier(named), **shape, "tags": tags}


def request_change(
    caller: AgentCaller,
    *,
    change: Change,
    item_id: str,
    text: str,
    reason: str,
    named: str | None,
    project: str | None,
) -> dict[str, Any]:
    """Gives the state of what is now in the inbox. The profile stays as it is until approval."""
    person = caller.find_person(named)
    items = _items(person, caller.scope(person, project))
    if change is not Change.CLEAR:
        items = [item for item in items if item.pk == item_id]
        if not items:
            raise NotFoundError(_("No fact or preference in this profile has that id."))
    if person is None or not items:
        raise ConflictError(_("The profile is empty, so there is nothing to clear."))
    admit(caller, person)
    if change is Change.EDIT:
        return state(_edit(caller, items[0], mask(text), mask(reason)))
    with plain_errors():
        removal = Removal(
            items=[item.pk for item in items],
            as_of=max(item.state_since for item in items),
            whole_profile=change is Change.CLEAR,
            reason=mask(reason),
        )
    draft = Draft(
        kind=RemovalKind.name,
        payload=removal,
        source=Source.AGENT,
        agent_id=caller.agent.pk,
        replaces=items,
    )
    made = proposals.propose(person=person, draft=draft, actor=caller.actor).item
    assert made is not None
    return state(made)


@transaction.atomic
def _edit(caller: AgentCaller, item: Item, text: str, reason: str) -> Item:
    if not text.strip():
        raise InvalidError(_("An edit needs the new text."))
    lock(item.person_id)
    item = caller.item(item.pk)
    if item.has_waiting_revision and Actor.parse(item.head.author).kind != ActorKind.AGENT:
        raise ConflictError(_("Another change to this item waits for review. Ask again after it."))
    assert item.approved is not None
    with plain_errors():
        payload = item.spec.proposed_by_agent(item.spec.edited(item.approved.payload, text))
    if item.spec.text(payload) == item.approved.text:
        return item
    asked = _("%s asks for this change.") % caller.agent.name
    return revisions.revise(
        item=item, payload=payload, actor=caller.actor, reason=f"{asked} {reason}".strip()
    )


def _items(person: Person | None, scope: Scope) -> list[Item]:
    items = Item.objects.served().reaching(person, scope).filter(kind__in=KINDS, person=person)
    return list(items.order_by("created_at", "pk"))
