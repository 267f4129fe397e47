"""Offering one person's item to everyone who talks to an agent."""

from django.db import transaction
from django.utils.translation import gettext as _

from foundation.audit.actors import Actor
from foundation.errors import ConflictError, ForbiddenError
from foundation.people.directory import lock, pool_of
from foundation.people.models import Agent
from learning.review import audit_actions
from learning.review.citations import Citation
from learning.review.drafts import Draft, Source
from learning.review.models import Item
from learning.review.proposals import Result, propose


@transaction.atomic
def share(*, item: Item, agent: Agent, actor: Actor) -> Item:
    """The copy waits for an approval of its own, and goes when the original is erased."""
    if not actor.is_person:
        raise ForbiddenError(_("Only a person can share an item."))
    if not agent.pooling:
        raise ConflictError(_("Switch on learning across people for %s first.") % agent.name)
    if item.approved is None or item.person.pool_of_id:
        raise ConflictError(_("Only one person's approved item can be shared."))
    lock(item.person_id)
    draft = Draft(
        kind=item.kind,
        payload=item.approved.payload,
        source=Source.SHARED,
        agent_id=agent.pk,
        citations=[Citation(pk) for pk in item.evidence.values_list("turn", flat=True)],
    )
    proposed = propose(person=pool_of(agent), draft=draft, actor=actor)
    if proposed.item is None or proposed.result is not Result.CREATED:
        raise ConflictError(_("%s has this item for everyone already.") % agent.name)
    proposed.item.shared_from = item
    proposed.item.save(update_fields=["shared_from"])
    audit_actions.SHARED.record(actor, person=item.person_id, item=item.pk, copy=proposed.item.pk)
    return proposed.item
