"""Recording a decision, and later its result."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from conversations.store import PausedError
from foundation.audit.actors import Actor
from foundation.audit.log import Action
from foundation.errors import ConflictError, InvalidError, NotFoundError
from foundation.ids import new_id
from foundation.people.directory import lock
from foundation.people.models import Agent, Person
from foundation.safety.secrets import mask
from learning.review.models import Item
from scenarios import conf
from scenarios.models import Reliance, RoleDecision, Stage
from scenarios.reflection import stages

LONGEST_ROLE = 64
LONGEST_TEXT = 4000

RECORDED = Action("decision.recorded", gettext_lazy("Recorded a decision"))
REPORTED = Action("decision.reported", gettext_lazy("Reported a decision's result"))


@transaction.atomic
def record_decision(
    *,
    person: Person,
    role: str,
    text: str,
    reasoning: str,
    actor: Actor,
    agent: Agent | None = None,
    check_at: datetime | None = None,
    relied_on: Sequence[Item] = (),
    key: str = "",
) -> RoleDecision:
    """A repeated ``key`` gives the first decision again. Its verdict is an outcome for the items
    that it ``relied_on``."""
    role = _checked("role", " ".join(role.lower().split()), LONGEST_ROLE)
    if person.paused and not actor.is_person:
        raise PausedError
    if not actor.is_person and any(item.approved_id is None for item in relied_on):
        raise ConflictError(_("An item that it relied on was never approved. Leave that out."))
    check_at = check_at or timezone.now() + timedelta(days=conf.CHECK_AFTER_DAYS())
    if not 2000 <= check_at.year < 3000:
        raise InvalidError(_("The time to check it must be between the years 2000 and 3000."))
    lock(person.pk)
    decision, created = RoleDecision.objects.get_or_create(
        person=person,
        key=person.sealing_key().digest("decision", str(actor), key or new_id()),
        defaults={
            "agent": agent,
            "role": role,
            "role_lookup": _role_lookup(person, role),
            "text": _checked("decision", text),
            "reasoning": _checked("reasoning", reasoning),
            "check_at": check_at if timezone.is_aware(check_at) else timezone.make_aware(check_at),
        },
    )
    if created:
        links = (Reliance(person=person, decision=decision, item=item) for item in set(relied_on))
        Reliance.objects.bulk_create(links)
        RECORDED.record(actor, person=person.pk, decision=decision.pk)
    return decision


@transaction.atomic
def report_result(
    *, decision: RoleDecision, result: str, actor: Actor, right: bool | None = None
) -> RoleDecision:
    """``right`` is for a reporter that can tell. A result can be corrected until it is judged."""
    result = _checked("result", result)
    lock(decision.person_id)
    decision.refresh_from_db()
    if decision.stage in (Stage.ASKING, Stage.DONE):
        if result == decision.result:
            return decision
        raise ConflictError(_("This decision has been judged, so its result can't change."))
    decision.result, decision.right, decision.stage = result, right, Stage.REPORTED
    decision.save()
    REPORTED.record(actor, person=decision.person_id, decision=decision.pk)
    stages.enqueue_due(RoleDecision.objects.filter(pk=decision.pk))
    return decision


def decisions_of(person: Person | None, role: str = "") -> QuerySet[RoleDecision]:
    found = RoleDecision.objects.filter(person=person).order_by("made_at", "pk")
    if person and role:
        return found.filter(role_lookup=_role_lookup(person, " ".join(role.lower().split())))
    return found


def find_decision(id: str, among: QuerySet[RoleDecision]) -> RoleDecision:
    if id.isalnum() and (found := among.filter(pk=id).first()):
        return found
    raise NotFoundError(_("There is no decision with that id."))


def decision_json(decision: RoleDecision) -> dict[str, Any]:
    """The lesson is given by id only, since its text may not be approved."""
    return {
        "id": decision.pk,
        "role": decision.role,
        "decision": decision.text,
        "reasoning": decision.reasoning,
        "check_at": decision.check_at.isoformat(),
        "stage": decision.stage,
        "result": decision.result or None,
        "right": decision.right,
        "miss": decision.miss or None,
        "lesson": decision.lesson_id,
    }


def _role_lookup(person: Person, role: str) -> str:
    return person.sealing_key().digest("role", role)


def _checked(field: str, text: str, longest: int = LONGEST_TEXT) -> str:
    if not 0 < len(text.strip()) <= longest:
        raise InvalidError(
            _("“%(field)s” takes 1 to %(longest)d characters.")
            % {"field": field, "longest": longest}
        )
    return mask(text.strip())
