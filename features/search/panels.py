from typing import Any

from django.http import HttpRequest

from conversations.models import Conversation
from features.search import conf, vectors
from features.search.models import Segment, Synopsis
from foundation.accounts.access import Viewer
from foundation.text.embeddings import MODEL
from foundation.web.panels import panel


@panel("conversation", "search/synopsis.html", order=10)
def _synopsis(
    request: HttpRequest, viewer: Viewer, conversation: Conversation
) -> dict[str, Any] | None:
    synopsis = Synopsis.objects.filter(conversation=conversation).first()
    return {"synopsis": synopsis} if synopsis else None


@panel("settings", "search/settings.html", order=60)
def _settings(request: HttpRequest, viewer: Viewer, subject: None) -> dict[str, Any] | None:
    if not viewer.sees_all:
        return None
    return {
        "model": MODEL() if conf.BY_MEANING() else "",
        "indexed": Segment.objects.filter(start=0).count(),
        "waiting": vectors.waiting().count(),
        "retention_days": conf.RETENTION_DAYS(),
    }
