"""Available in every template, without ``load``."""

from collections.abc import Iterable
from typing import Any

from django import template
from django.contrib.auth.models import User
from django.template import RequestContext
from django.utils.safestring import SafeString
from django.utils.translation import gettext

from learning.accounts.access import viewer_of
from learning.audit.actors import Actor, ActorKind
from learning.people.models import Agent
from learning.review.states import State
from learning.safety.findings import Finding
from learning.translation import retold
from learning.web import frame, marking
from learning.web.panels import render_panels

register = template.Library()

register.filter("revealed", marking.revealed)
register.filter("titled", marking.titled)
register.filter("translated", retold)

_STATE_TONES = {
    State.ACTIVE: "go",
    State.TRIAL: "info",
    State.PENDING: "info",
    State.QUARANTINED: "warn",
    State.STALE: "warn",
}


@register.simple_tag(takes_context=True)
def panels(context: RequestContext, place: str, subject: Any = None) -> SafeString:
    return render_panels(context.request, place, subject)


@register.simple_tag(takes_context=True)
def navigation(context: RequestContext) -> list[frame.Group]:
    return frame.navigation(viewer_of(context.request), context.request.path)


@register.simple_tag(takes_context=True)
def whose_options(context: RequestContext, groups: list[frame.Group]) -> list[frame.Link]:
    return frame.whose_options(viewer_of(context.request), groups)


@register.filter
def flagged(text: str, findings: Iterable[Finding]) -> SafeString:
    spans = ((f.start, f.end, "blocking" if f.blocking else "warning") for f in findings or ())
    return marking.marked(text, spans)


@register.filter
def state_label(state: str) -> str:
    return str(State(state).label)


@register.filter
def state_tone(state: str) -> str:
    return _STATE_TONES.get(State(state), "")


@register.simple_tag(takes_context=True)
def actor_name(context: RequestContext, stored: str) -> str:
    """Names are looked up when shown, since only opaque ids are stored."""
    names: dict[str, str] = context.request.__dict__.setdefault("actor_names", {})
    if stored not in names:
        actor, found = Actor.parse(stored), None
        if actor.kind == ActorKind.USER and actor.id.isdigit():
            found = User.objects.filter(pk=actor.id).values_list("username", flat=True).first()
            found = found or gettext("A deleted user")
        elif actor.kind == ActorKind.AGENT:
            found = Agent.objects.filter(pk=actor.id).values_list("name", flat=True).first()
        names[stored] = found or str(ActorKind(actor.kind).label)
    return names[stored]
