from typing import Any

from django.http import HttpRequest

from foundation.accounts.access import Viewer
from foundation.notify.events import Event
from foundation.notify.models import Channel
from foundation.web.panels import panel


@panel("settings", "notify/settings.html", order=55)
def settings(request: HttpRequest, viewer: Viewer, subject: None) -> dict[str, Any] | None:
    if not viewer.is_admin:
        return None
    return {
        "channels": Channel.objects.order_by("created_at"),
        "events": Event.choices,
        "typed": {"events": [event for event in Event.values if event != "sync"]},
    }
