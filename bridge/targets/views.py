from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from bridge.targets import actions, cleanup
from bridge.targets.forms import TargetForm
from bridge.targets.models import Cleanup, Delivery, Target
from bridge.targets.panels import writes_context
from bridge.targets.status import Health, short
from foundation.accounts.access import Viewer, page
from foundation.errors import SignoffError
from foundation.web.responses import back
from learning.review.models import Item


@page("GET", "POST", admin=True)
def add(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    viewer.check_real()
    form = TargetForm(viewer.subject(request), request.POST or None, initial=request.GET.dict())
    if form.is_valid():
        given = dict(form.cleaned_data)
        options = {"digests": True} if given.pop("digests") else {}
        try:
            person = viewer.subject_to_write(request)
            target, _new = actions.add_target(
                person=person, options=options, actor=viewer.actor, **given
            )
        except SignoffError as error:
            form.add_error("location", str(error))
        else:
            actions.sync_now(target)
            return redirect("target", target.pk)
    return render(request, "targets/add.html", {"form": form}, status=422 if form.errors else 200)


@page()
def detail(request: HttpRequest, viewer: Viewer, pk: str) -> HttpResponse:
    target = viewer.get(Target.objects.all(), pk)
    destination = target.destination
    context = {
        "target": target,
        "health": Health.of(target),
        "destination": destination,
        "places": [short(place) for place in destination.places()],
        "documents": target.options.get("documents", {}).items(),
        "secret": target.options.get("secret") if viewer.is_admin else None,
    }
    return render(request, "targets/detail.html", context)


@page("POST")
def retry(request: HttpRequest, viewer: Viewer, pk: str) -> HttpResponse:
    target = actions.sync_now(viewer.get(Target.objects.all(), pk))
    messages.add_message(request, *_verdict(Health.of(target)))
    return back(request, "agents")


def _verdict(health: Health) -> tuple[int, str]:
    if health.target.failures:
        return messages.ERROR, health.target.error
    if count := len(health.troubled):
        return messages.WARNING, ngettext(
            "Checked: %(count)d item there is not as it was approved, and needs a look.",
            "Checked: %(count)d items there are not as they were approved, and need a look.",
            count,
        ) % {"count": count}
    if health.is_catching_up:
        return messages.WARNING, _("The target is still being written. Check again in a moment.")
    if count := health.unapproved:
        return messages.WARNING, ngettext(
            "It holds what is approved. %(count)d edit waits for approval in the inbox.",
            "It holds what is approved. %(count)d edits wait for approval in the inbox.",
            count,
        ) % {"count": count}
    return messages.SUCCESS, _("The target is up to date.")


@page("POST", admin=True)
def remove(request: HttpRequest, viewer: Viewer, pk: str) -> HttpResponse:
    target = viewer.get(Target.objects.all(), pk)
    if actions.remove_target(target=target, actor=viewer.actor, force="force" in request.POST):
        messages.success(request, _("The target is removed, and what it held is taken back."))
    else:
        messages.warning(request, _("The target is removed. What it held is still there."))
    whose = "" if target.person == viewer.person else f"?person={target.person_id}"
    return redirect(reverse("agents") + whose)


@page("POST", admin=True)
def documents(request: HttpRequest, viewer: Viewer, pk: str) -> HttpResponse:
    target = viewer.get(Target.objects.all(), pk)
    chosen = dict(target.options.get("documents", {}))
    if "drop" in request.POST:
        chosen.pop(request.POST["drop"], None)
    else:
        chosen[request.POST.get("path", "").strip()] = request.POST.get("purpose", "")
    actions.set_documents(target=target, documents=chosen, actor=viewer.actor)
    actions.sync_now(target)
    return redirect("target", target.pk)


@page("POST")
def restore(request: HttpRequest, viewer: Viewer, pk: str) -> HttpResponse:
    delivery = viewer.get(Delivery.objects.all(), pk)
    actions.restore_delivery(delivery=delivery, actor=viewer.actor)
    actions.sync_now(delivery.target)
    return back(request, "agents")


@page()
def writes(request: HttpRequest, viewer: Viewer, pk: str) -> HttpResponse:
    item = viewer.get(Item.objects.select_related("head"), pk)
    return render(request, "targets/writes.html", writes_context(viewer, item, with_diffs=True))


@page("POST", admin=True)
def outstanding(request: HttpRequest, viewer: Viewer, pk: str) -> HttpResponse:
    row = get_object_or_404(Cleanup, pk=pk)
    if "give_up" in request.POST:
        cleanup.give_up(cleanup=row, actor=viewer.actor)
    else:
        cleanup.retry(row)
    return back(request, "agents")
