"""Standing decisions: a person's sign-off, in advance, on their own outright instructions."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from foundation.audit.actors import Actor, ActorKind
from foundation.audit.log import Action
from foundation.errors import ConflictError, ForbiddenError, InvalidError
from foundation.jobs.models import Job
from foundation.jobs.queue import job
from foundation.people.directory import lock
from foundation.people.models import Person
from foundation.text.compare import Relation, compare
from learning.review import audit_actions, decisions, undo
from learning.review.drafts import Source
from learning.review.models import Decision, Item
from learning.review.states import ENDED, State
from profiles.preferences.kind import PreferenceKind
from profiles.preferences.models import StandingDecision
from profiles.preferences.values import TYPE_LABELS
from profiles.statements.extract import StatementFinder
from profiles.statements.values import PreferenceClaim

MADE = Action("standing_decision.made", gettext_lazy("Switched on a standing decision"))
WITHDRAWN = Action("standing_decision.withdrawn", gettext_lazy("Switched off a standing decision"))


def standing_types(person: Person | str | None) -> set[str]:
    return set(StandingDecision.objects.filter(person=person).values_list("type", flat=True))


@transaction.atomic
def set_standing(*, person: Person, types: Collection[str], actor: Actor) -> None:
    """Switch these types on and the others off. What is already pending stays pending."""
    if not actor.is_person:
        raise ForbiddenError(_("Only a person can make a standing decision."))
    if not set(types) <= set(TYPE_LABELS):
        raise InvalidError(_("The types of preference are: %s.") % ", ".join(TYPE_LABELS))
    lock(person.pk)
    before = standing_types(person)
    for name in sorted(set(types) - before):
        StandingDecision.objects.create(person=person, type=name, made_by=str(actor))
        MADE.record(actor, person=person.pk, type=name)
    for name in sorted(before - set(types)):
        StandingDecision.objects.filter(person=person, type=name).delete()
        WITHDRAWN.record(actor, person=person.pk, type=name)


def undo_activation(*, item: Item, actor: Actor) -> None:
    """Make it pending again, as if there had been no standing decision."""
    made = Decision.objects.filter(
        changes__item=item,
        actor=str(_standing(item)),
        action=audit_actions.APPROVED.name,
        undone=False,
    ).first()
    if made is None:
        raise ConflictError(_("No standing decision activated this item."))
    undo.undo(actor=actor, decision=made)


def after_change(item: Item, was_served: bool) -> None:
    if item.kind == PreferenceKind.name and _is_eligible(item):
        _activate.enqueue(item.person_id, item=item.pk)


@job("preferences.activate", gettext_lazy("Apply a standing decision"))
@transaction.atomic
def _activate(run: Job, *, item: str) -> None:
    lock(run.person_id or "")
    found = Item.objects.select_related("head").filter(pk=item).first()
    if found and _is_eligible(found) and _is_strong(found):
        decisions.approve(item=found, revision=found.head.number, actor=_standing(found))


def _standing(item: Item) -> Actor:
    return Actor(ActorKind.STANDING, item.person_id)


def _is_eligible(item: Item) -> bool:
    """An item that anyone has touched, by an undo too, is theirs to decide."""
    return (
        item.state == State.PENDING
        and item.head.payload.standing
        and item.source not in Source.NEED_NO_EVIDENCE
        and item.facet in standing_types(item.person_id)
        and not item.changes.exists()
    )


def _is_strong(item: Item) -> bool:
    rivals = Item.objects.filter(Q(replaces=item) | Q(replacements=item)).exclude(state__in=ENDED)
    if item.similar_to_id or item.spec.findings(item.head.payload) or rivals.exists():
        return False
    return any(_orders(piece.quote, item.head.text) for piece in item.evidence.all())


def _orders(quote: str, text: str) -> bool:
    """The rules have to find this very instruction in the quote. An LLM's word is not enough."""
    return any(
        isinstance(found.claim, PreferenceClaim)
        and found.claim.standing
        and compare(found.text, text) is Relation.SAME
        for found in StatementFinder(use_model=False).candidates(quote)
    )
