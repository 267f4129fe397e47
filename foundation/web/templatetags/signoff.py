"""Available in every template, without ``load``."""

from collections.abc import Iterable
from typing import Any

from django import template
from django.contrib.auth.models import User
from django.template import RequestContext
from django.utils.safestring import SafeString
from django.utils.translation import gettext

from foundation.audit.actors import Actor, ActorKind
from foundation.people.models import Agent
from foundation.safety.findings import Finding
from foundation.translation import retold
from foundation.web import highlights
from foundation.web.panels import render_panels

register = template.Library()

register.filter("revealed", highlights.revealed)
register.filter("titled", highlights.titled)
register.filter("translated", retold)


@register.simple_tag(takes_context=True)
def panels(context: RequestContext, place: str, subject: Any = None) -> SafeString:
    return render_panels(context.request, place, subject)


@register.filter
def flagged(text: str, findings: Iterable[Finding]) -> SafeString:
    spans = ((f.start, f.end, "blocking" if f.blocking else "warning") for f in findings or ())
    return highlights.marked(text, spans)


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
