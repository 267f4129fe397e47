"""How an item comes to be: checked for evidence, for repeats and for room, and then pending."""

from dataclasses import dataclass, replace
from enum import Enum, auto

from django.db import transaction
from django.utils.translation import gettext as _

from conversations.placement import where_said
from foundation.audit.actors import SYSTEM, Actor
from foundation.errors import InvalidError
from foundation.people.directory import lock
from foundation.people.models import Agent, Person
from foundation.safety.secrets import mask
from learning.review import audit_actions, pools, relations
from learning.review.changes import announce, describe
from learning.review.citations import attach, locate, support_of
from learning.review.drafts import Draft, Source
from learning.review.kinds import kind_named
from learning.review.models import EVERYWHERE, Evidence, Item, Scope
from learning.review.revisions import new_revision
from learning.review.states import ENDED, Attention, State

# Why a proposal left the inbox, when nobody turned it down: another reader may make it again.
WITHDRAWN = "withdrawn"


class Result(Enum):
    CREATED = auto()
    REPEAT = auto()
    SUPPRESSED = auto()
    NO_EVIDENCE = auto()


@dataclass(frozen=True)
class Proposed:
    """``item`` is the new item, the one that was repeated, or the ended one that suppressed it."""

    result: Result
    item: Item | None = None


def propose(*, person: Person, draft: Draft, actor: Actor = SYSTEM) -> Proposed:
    """Safe to call again with the same draft. Raises ``ConflictError`` at a kind's limit."""
    kind = kind_named(draft.kind)
    pools.check_kind(person, kind)
    if draft.scope.project_id and draft.citations:
        said_in = where_said(draft.scope.project_id, (each.turn_id for each in draft.citations))
        draft = replace(draft, scope=replace(draft.scope, project_id=said_in))
    # Comparing may run a model, so it comes before the lock. Exact repeats are settled under it.
    related = relations.find(person, draft)
    with transaction.atomic():
        lock(person.pk)
        evidence = locate(person, kind, draft.citations)
        if not evidence and draft.source not in Source.NEED_NO_EVIDENCE:
            return Proposed(Result.NO_EVIDENCE)
        fingerprint = person.sealing_key().digest("item", kind.name, kind.identity(draft.payload))
        exact = Item.objects.filter(person=person, fingerprint=fingerprint)
        twins = [item for item in exact if item.scope.covers(draft.scope)] + related.same
        for twin in sorted(twins, key=lambda item: item.state in ENDED):
            if twin.state not in ENDED:
                attach(twin, evidence)
                return Proposed(Result.REPEAT, twin)
            if not actor.is_person and _stays_ended(twin, draft, evidence):
                return Proposed(Result.SUPPRESSED, twin)
        if related.rejected and not actor.is_person:
            return Proposed(Result.SUPPRESSED, related.rejected)
        if not pools.is_supported(person, draft.source, (piece.person_id for piece in evidence)):
            return Proposed(Result.NO_EVIDENCE)
        kind.check_proposal(person, draft)
        return Proposed(Result.CREATED, _create(person, draft, related, evidence, actor))


def add(
    *,
    person: Person,
    kind: str,
    text: str,
    actor: Actor,
    scope: Scope = EVERYWHERE,
    agent: Agent | None = None,
) -> Item:
    """An item from a person's or an agent's own words. A repeat gives the item that it repeats."""
    spec = kind_named(kind)
    payload = (
        spec.parse(text) if actor.is_person else spec.proposed_by_agent(spec.parse(mask(text)))
    )
    draft = Draft(
        kind=kind,
        payload=payload,
        source=Source.HAND if actor.is_person else Source.AGENT,
        scope=scope,
        agent_id=agent.pk if agent else None,
    )
    item = propose(person=person, draft=draft, actor=actor).item
    if item is None:
        raise InvalidError(_("Nothing could be made of that text."))
    return item


def _stays_ended(twin: Item, draft: Draft, evidence: list[Evidence]) -> bool:
    """What was replaced can become true again, but only when the person says it anew."""
    if twin.state_reason == WITHDRAWN and twin.source != draft.source:
        return False
    if twin.state != State.SUPERSEDED or twin.state_reason == "merged":
        return True
    if not twin.spec.quotes_person:
        return True
    known = set(twin.evidence.values_list("turn_id", flat=True))
    return all(piece.turn_id in known for piece in evidence)


def _create(
    person: Person, draft: Draft, related: relations.Related, evidence: list[Evidence], actor: Actor
) -> Item:
    item = Item(
        person=person,
        kind=draft.kind,
        scope_agent_id=draft.scope.agent_id,
        project_id=draft.scope.project_id,
        source=draft.source,
        agent_id=draft.agent_id,
        origin=draft.origin,
        summary=draft.summary,
        confidence=draft.confidence,
        attention=Attention.NEW,
        held=draft.held,
        similar_to=related.similar,
    )
    item.head = new_revision(item, draft.payload, 1, actor)
    item.support = support_of(item)
    describe(item)
    item.save(force_insert=True)
    if replaced := {*draft.replaces, *related.contradicted}:
        item.replaces.add(*replaced)
    attach(item, evidence)
    audit_actions.PROPOSED.record(
        actor, person=person.pk, item=item.pk, kind=item.kind, source=item.source
    )
    announce(item, was_served=False)
    return item
