"""A person's edit in a delivered file: kept, and sent to the inbox as a revision."""

from pathlib import Path

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from bridge.targets.entries import TRIAL_LABEL
from bridge.targets.models import Delivery, Edit
from bridge.targets.plan import fingerprint
from bridge.targets.status import short
from foundation.audit.actors import SYSTEM
from foundation.audit.log import Action
from foundation.errors import InvalidError
from foundation.people.directory import lock
from foundation.safety.secrets import mask
from learning.review.automatic import raise_attention
from learning.review.kinds import plain_errors
from learning.review.models import Item, Revision
from learning.review.revisions import revise
from learning.review.states import Attention

FOUND = Action("delivery.edit_found", gettext_lazy("Found an edit in a delivered file"))


@transaction.atomic
def keep_edit(*, delivery: Delivery, place: str, text: str) -> None:
    """Once for each edit, however often it is seen. That of an erased item is not kept."""
    if delivery.edit and delivery.edit.fingerprint == fingerprint(text):
        return
    lock(delivery.person_id)
    item = Item.objects.filter(pk=delivery.item_ref).select_related("approved").first()
    if item is None:
        return
    edit = Edit(
        person_id=delivery.person_id,
        item=item,
        place=place,
        text=mask(text),
        fingerprint=fingerprint(text),
    )
    try:
        edit.revision = _as_revision(edit)
    except InvalidError as error:
        edit.problem = str(error)
    edit.save()
    delivery.edit = edit
    Delivery.objects.filter(pk=delivery.pk).update(edit=edit)
    FOUND.record(SYSTEM, person=edit.person_id, item=item.pk, target=delivery.target_id)


def offer_retirement(*, delivery: Delivery) -> None:
    """Deleting an item from a file is an edit too, and may mean that it should go everywhere."""
    item = Item.objects.filter(pk=delivery.item_ref, person=delivery.person_id).first()
    if item:
        summary = _("deleted by hand from %s") % Path(delivery.place).name
        raise_attention(item=item, attention=Attention.RETIRE, summary=summary)


def is_decided(edit: Edit) -> bool:
    """A reviewer has approved it, reworded it or turned it down, or the person gave it up."""
    return edit.given_up or (edit.revision_id is not None and not edit.item.has_waiting_revision)


def _as_revision(edit: Edit) -> Revision:
    item, text = edit.item, edit.text.removeprefix(TRIAL_LABEL)
    if item.person_id != edit.person_id:
        # A revision would be sealed under the agent's key, and outlive this person's erasure.
        raise InvalidError(_("The item is shared with other people, so the edit stays yours."))
    if not text.strip():
        raise InvalidError(_("The edit leaves no text."))
    served = (item.approved or item.head).payload
    with plain_errors():
        payload = item.spec.edited(served, text)
    if payload == served:
        raise InvalidError(_("It changes only how the item is written, and not what it says."))
    reason = _("Someone edited it in %s.") % short(edit.place)
    revise(item=item, payload=payload, actor=SYSTEM, reason=reason, by_hand=True)
    return next(each for each in item.revisions.order_by("-number") if each.payload == payload)
