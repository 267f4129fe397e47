from typing import Any

from django.contrib import messages
from django.db.models import F, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from foundation.accounts.access import Viewer, page
from foundation.address import base_url
from foundation.errors import ForbiddenError
from foundation.tokens import actions
from foundation.tokens.forms import AgentTokenForm, UserTokenForm
from foundation.tokens.models import Token, TokenScope
from foundation.web import panels
from foundation.web.responses import paged


@panels.panel("agents", "tokens/panel.html", 70)
@panels.panel("settings", "tokens/panel.html", 70)
def _panel(request: HttpRequest, viewer: Viewer, subject: object) -> dict[str, Any]:
    return {"count": _visible(viewer).filter(revoked_at=None).count()}


@page("GET", "POST")
def tokens(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    """A new token is in the response to its form alone, never in a cookie or a session."""
    holder, secret = request.POST.get("holder"), ""
    for_agent = AgentTokenForm(request.POST if holder == "agent" else None)
    for_user = UserTokenForm(request.POST if holder == "user" else None)
    if for_agent.is_valid():
        secret, for_agent = _create_for_agent(viewer, for_agent.cleaned_data), AgentTokenForm()
    elif for_user.is_valid():
        cleaned, for_user = for_user.cleaned_data, UserTokenForm()
        _token, secret = actions.create_token(actor=viewer.actor, user=viewer.user, **cleaned)
    rows = _visible(viewer).select_related("agent", "user", "person")
    context = {
        "page": paged(
            request, rows.order_by(F("revoked_at").desc(nulls_first=True), "-created_at")
        ),
        "for_agent": for_agent,
        "for_user": for_user,
        "secret": secret,
        "address": base_url(),
    }
    return render(request, "tokens/tokens.html", context)


@page("POST")
def revoke(request: HttpRequest, viewer: Viewer, pk: str) -> HttpResponse:
    actions.revoke(token=get_object_or_404(_visible(viewer), pk=pk), actor=viewer.actor)
    messages.success(request, _("The token is revoked."))
    return redirect("tokens")


def _visible(viewer: Viewer) -> QuerySet[Token]:
    return Token.objects.all() if viewer.sees_all else Token.objects.filter(user=viewer.user)


def _create_for_agent(viewer: Viewer, cleaned: dict[str, Any]) -> str:
    if not viewer.is_admin:
        raise ForbiddenError(_("Only an admin can do this."))
    _token, secret = actions.create_agent_token(
        actor=viewer.actor,
        agent_name=cleaned["agent"],
        identifier=cleaned["bound_to"],
        scopes=[scope for scope in (TokenScope.SEARCH, TokenScope.STUDY) if cleaned[scope]],
        learn=cleaned["learn"],
        once=cleaned["once"],
    )
    return secret
