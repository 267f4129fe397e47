from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from foundation.accounts.access import Viewer, page
from foundation.errors import InvalidError
from foundation.web.responses import paged
from learning.followup import jobs, not_sticking
from learning.followup.models import Mention, Rule
from learning.followup.panels import latest_first
from learning.review.models import Item


@page()
def line(request: HttpRequest, viewer: Viewer, pk: str) -> HttpResponse:
    rule = viewer.get(Rule.objects.filter(item=None), pk)
    mentions = paged(request, latest_first(viewer.visible(rule.mentions.all())))
    return render(request, "followup/line.html", {"rule": rule, "page": mentions})


@page("POST")
def mark(request: HttpRequest, viewer: Viewer, pk: str) -> HttpResponse:
    mention, wrong = viewer.get(Mention.objects.all(), pk), request.POST.get("wrong") != "no"
    not_sticking.mark(mention=mention, wrong=wrong, actor=viewer.actor)
    jobs.read.enqueue(mention.person_id)
    messages.success(request, _("It is no longer counted.") if wrong else _("It counts again."))
    if request.POST.get("in") == "inbox":
        is_waiting = Item.objects.filter(pk=mention.rule.item_id).exclude(attention="").exists()
        return redirect(
            reverse("inbox", query={"item": mention.rule.item_id} if is_waiting else {})
        )
    return redirect(mention.rule)


@page("POST")
def widen(request: HttpRequest, viewer: Viewer, pk: str) -> HttpResponse:
    item, revision = viewer.get(Item.objects.all(), pk), request.POST.get("revision", "")
    if not revision.isdecimal():
        raise InvalidError(_("Say which revision you saw."))
    cause = request.POST.get("cause", "")
    not_sticking.widen(item=item, revision=int(revision), cause=cause, actor=viewer.actor)
    return redirect(reverse("inbox", query={"item": item.pk}))
