from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from foundation.accounts.access import Viewer, page
from foundation.errors import NotFoundError
from foundation.web.posted import check_typed
from learning.review.item_erasure import erase, going_with
from learning.review.models import Item
from learning.review.views.erasure_preview import Going, check_named
from profiles.facts.kind import CATEGORIES, FactKind


@page("GET", "POST")
def erase_category(request: HttpRequest, viewer: Viewer, category: str) -> HttpResponse:
    if category not in CATEGORIES:
        raise NotFoundError(_("There is no such category of facts."))
    person = viewer.subject(request)
    facts = viewer.visible(Item.objects.filter(person=person, kind=FactKind.name, facet=category))
    if request.method == "POST":
        check_typed(request, _("erase"))
        with transaction.atomic():
            if person:
                check_named(request, person.pk, lambda: going_with(*facts))
            count = erase(items=facts, actor=viewer.actor)
        done = ngettext(
            "Erased %d fact, and blanked its quotes.",
            "Erased %d facts, and blanked their quotes.",
            count,
        )
        messages.success(request, done % count)
        return redirect("kind", FactKind.name)
    listed = facts.select_related("head").order_by("created_at")
    going = Going.of(viewer, going_with(*listed))
    context = {"label": CATEGORIES[category], "facts": listed, "person": person, "going": going}
    return render(request, "facts/erase.html", context)
