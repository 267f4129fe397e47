from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from foundation.accounts.access import Viewer, page
from learning.review.models import Item
from learning.trust.outcomes import record_outcome


@page("POST")
def rate(request: HttpRequest, viewer: Viewer, pk: str) -> HttpResponse:
    """The form carries a key, so a double click or a resent form counts once."""
    item = record_outcome(
        item=viewer.get(Item.objects.all(), pk),
        result=request.POST.get("result", ""),
        key=request.POST.get("key", ""),
        actor=viewer.actor,
    )
    messages.success(request, _("Outcome recorded."))
    return redirect(f"{item.get_absolute_url()}#trust")
