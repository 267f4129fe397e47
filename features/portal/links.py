from dataclasses import dataclass
from datetime import datetime, timedelta

from django.core.signing import BadSignature, TimestampSigner
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from features.portal import conf
from foundation.address import base_url
from foundation.audit.actors import Actor
from foundation.audit.log import Action
from foundation.data_rights import receipts
from foundation.errors import ForbiddenError
from foundation.people.models import Person, Receipt

ISSUED = Action("person.link_issued", gettext_lazy("Made a link to a person's own page"))


@dataclass(frozen=True)
class PortalLink:
    url: str
    expires_at: datetime


def new_portal_link(*, person: Person, actor: Actor) -> PortalLink:
    """Whoever holds it can approve, so an agent can never ask for one."""
    if not actor.is_person or person.pool_of_id:
        raise ForbiddenError(_("Only that person or an admin can do this."))
    ISSUED.record(actor, person=person.pk)
    path = reverse("portal", args=[_signer().sign(person.pk)])
    return PortalLink(base_url() + path, timezone.now() + _lifetime())


def person_of(token: str) -> Person:
    try:
        return Person.objects.get(pk=_signer().unsign(token, max_age=_lifetime()))
    except (BadSignature, Person.DoesNotExist):
        raise _expired() from None


def receipt_behind(token: str) -> Receipt | None:
    """Once its person is forgotten, a link opens their receipt, for good, and nothing else."""
    try:
        return receipts.receipt_of(_signer().unsign(token))
    except BadSignature:
        raise _expired() from None


def _expired() -> ForbiddenError:
    return ForbiddenError(_("This link has expired. Ask for a new one where you got it."))


def _signer() -> TimestampSigner:
    return TimestampSigner(salt="portal")


def _lifetime() -> timedelta:
    return timedelta(minutes=conf.LINK_MINUTES())
