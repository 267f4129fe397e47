"""Which digests reach agents, and the standing decision that releases them unread."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from features.dream.kinds import DigestKind
from features.dream.models import Dreamer
from foundation.audit.actors import Actor, ActorKind
from foundation.audit.log import Action
from foundation.errors import ForbiddenError
from foundation.people.directory import lock
from foundation.people.models import Person
from learning.review.decisions import approve
from learning.review.models import Item, Scope

SWITCHED = Action("dream.standing_decision", gettext_lazy("Changed the release of digests"))


def recent_digests(person: Person | None, scope: Scope) -> list[Item]:
    """Yesterday's and today's, oldest first."""
    today = timezone.localdate()
    days = (today - timedelta(1), today)
    items = (
        Item.objects.served()
        .reaching(person, scope)
        .filter(kind=DigestKind.name, facet__in=[day.isoformat() for day in days])
    )
    return list(items.order_by("facet", "created_at", "pk"))


def is_standing(person_id: str) -> bool:
    return Dreamer.objects.filter(person=person_id, releases_digests=True).exists()


@transaction.atomic
def set_standing(*, person: Person, on: bool, actor: Actor) -> None:
    if not actor.is_person:
        raise ForbiddenError(_("Only a person can make a standing decision."))
    lock(person.pk)
    Dreamer.objects.update_or_create(person=person, defaults={"releases_digests": on})
    SWITCHED.record(actor, person=person.pk, on=int(on))


def release_if_standing(item: Item) -> None:
    """A digest with any safety finding waits for a person all the same."""
    if is_standing(item.person_id) and not item.head.flags:
        actor = Actor(ActorKind.STANDING, item.person_id)
        approve(item=item, revision=item.head.number, actor=actor)
