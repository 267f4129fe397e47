from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from foundation.accounts.access import Viewer, page
from foundation.people.models import Person
from foundation.web import panels
from foundation.web.responses import back
from learning.review.models import Item
from learning.review.states import Attention
from profiles.preferences import standing_decisions
from profiles.preferences.kind import PreferenceKind
from profiles.preferences.owners import is_owner, owned_subject
from profiles.preferences.values import TYPE_LABELS


@panels.panel("my_data", "preferences/standing.html", 30)
def _switches(request: HttpRequest, viewer: Viewer, person: Person | None) -> dict[str, Any]:
    return {
        "person": person,
        "types": TYPE_LABELS,
        "on": standing_decisions.standing_types(person),
        "is_owner": is_owner(viewer, person),
    }


@panels.panel("card", "preferences/activated.html", 10)
def _activated(request: HttpRequest, viewer: Viewer, item: Item) -> dict[str, Any] | None:
    is_ours = item.kind == PreferenceKind.name and item.attention == Attention.STANDING
    return {"item": item} if is_ours and viewer.can_write else None


@page("POST")
def set_standing(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    person, types = owned_subject(request, viewer), request.POST.getlist("type")
    standing_decisions.set_standing(person=person, types=types, actor=viewer.actor)
    messages.success(
        request,
        _("Saved. What is activated this way is listed in the inbox.")
        if types
        else _("Saved. Every preference waits for approval."),
    )
    return back(request, "my-data")


@page("POST")
def undo_activation(request: HttpRequest, viewer: Viewer, pk: str) -> HttpResponse:
    standing_decisions.undo_activation(item=viewer.get(Item.objects.all(), pk), actor=viewer.actor)
    messages.success(request, _("It is withdrawn, and pending again."))
    return back(request)
