from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from foundation.accounts.access import Viewer, page
from foundation.errors import ConflictError, InvalidError, SetupError
from foundation.notify import channels, panels


@page("POST", admin=True)
def add(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    typed: dict[str, Any] = {name: request.POST.get(name, "") for name in ("url", "label")}
    typed["events"] = request.POST.getlist("events")
    try:
        channels.add_channel(**typed, actor=viewer.actor)
    except (InvalidError, ConflictError) as error:
        context = (panels.settings(request, viewer, None) or {}) | {"typed": typed, "error": error}
        return render(request, "notify/settings_page.html", context, status=error.http_status)
    messages.success(request, _("Added. Send a test to see that it works."))
    return _to_the_panel()


@page("POST", admin=True)
def change(request: HttpRequest, viewer: Viewer, pk: str) -> HttpResponse:
    channel, action = channels.find_channel(pk), request.POST.get("action")
    if action == "remove":
        channels.remove_channel(channel=channel, actor=viewer.actor)
        messages.success(request, _("Removed."))
    elif action == "test":
        try:
            channels.send_test(channel)
            messages.success(request, _("The test was sent."))
        except SetupError as error:
            messages.error(request, str(error))
    else:
        events = request.POST.getlist("events")
        channels.set_events(channel=channel, events=events, actor=viewer.actor)
        messages.success(request, _("Saved."))
    return _to_the_panel()


def _to_the_panel() -> HttpResponse:
    return redirect(f"{reverse('settings')}#notifications")
