"""The navigation and the states of items, for every template."""

from django import template
from django.template import RequestContext

from features.dashboard import navigation
from features.dashboard.navigation import Group, Link
from foundation.accounts.access import viewer_of
from learning.review.states import State

register = template.Library()

_STATE_TONES = {
    State.ACTIVE: "go",
    State.TRIAL: "info",
    State.PENDING: "info",
    State.QUARANTINED: "warn",
    State.STALE: "warn",
}


@register.simple_tag(name="navigation", takes_context=True)
def groups(context: RequestContext) -> list[Group]:
    return navigation.navigation(viewer_of(context.request), context.request.path)


@register.simple_tag(takes_context=True)
def whose_options(context: RequestContext, groups: list[Group]) -> list[Link]:
    return navigation.whose_options(viewer_of(context.request), groups)


@register.filter
def state_label(state: str) -> str:
    return str(State(state).label)


@register.filter
def state_tone(state: str) -> str:
    return _STATE_TONES.get(State(state), "")
