"""Naming what an erasure takes along, and holding the erasure to what was named."""

from collections.abc import Callable
from dataclasses import dataclass

from django.http import HttpRequest
from django.utils.translation import gettext as _

from foundation.accounts.access import Viewer
from foundation.errors import ConflictError
from foundation.people.directory import lock
from learning.review.models import Item


@dataclass(frozen=True)
class Going:
    """For ``review/going.html``. ``approved`` goes into the form, as ``named``."""

    items: list[Item]
    unseen: int
    approved: str

    @classmethod
    def of(cls, viewer: Viewer, items: list[Item]) -> "Going":
        rows = viewer.visible(Item.objects.filter(pk__in=[item.pk for item in items]))
        seen = rows.select_related("head", "approved").in_bulk() if items else {}
        shown = [seen[item.pk] for item in items if item.pk in seen]
        approved = " ".join(item.pk for item in items if item.approved_id)
        return cls(shown, len(items) - len(shown), approved)


def check_named(request: HttpRequest, person_id: str, going: Callable[[], list[Item]]) -> None:
    """Call this inside the erasure's transaction. A script, which saw no page, is not held."""
    if "named" not in request.POST:
        return
    lock(person_id)
    named = request.POST["named"].split()
    if any(item.approved_id and item.pk not in named for item in going()):
        raise ConflictError(
            _("Nothing was erased: more approved items would go than the page named. Look again.")
        )
