"""Places on a page where other apps add a part of their own."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest
from django.template.loader import get_template
from django.utils.safestring import SafeString, mark_safe

from foundation.accounts.access import Viewer, viewer_of

Context = Callable[[HttpRequest, Viewer, Any], dict[str, Any] | None]


@dataclass(frozen=True)
class _Panel:
    order: int
    template: str
    context: Context


_PANELS: dict[str, list[_Panel]] = defaultdict(list)


def panel(place: str, template: str, order: int = 50) -> Callable[[Context], Context]:
    """Register ``context(request, viewer, subject)``. When it gives None, nothing is shown."""

    def register(context: Context) -> Context:
        _PANELS[place].append(_Panel(order, template, context))
        _PANELS[place].sort(key=lambda panel: panel.order)
        return context

    return register


def render_panels(request: HttpRequest, place: str, subject: Any) -> SafeString:
    viewer = viewer_of(request)
    parts = (
        get_template(panel.template).render(context, request)
        for panel in _PANELS[place]
        if (context := panel.context(request, viewer, subject)) is not None
    )
    return mark_safe("".join(parts))
