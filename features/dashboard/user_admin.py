"""The admin's page of users."""

from django import forms
from django.contrib import auth, messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _

from foundation.accounts import conf, users
from foundation.accounts.access import Viewer, page
from foundation.accounts.models import Role
from foundation.errors import ForbiddenError
from foundation.people.models import Agent
from foundation.web.posted import check_typed
from foundation.web.responses import paged


class RoleForm(forms.Form):
    role = forms.ChoiceField(label=_("Role"), choices=Role.choices, initial=Role.MEMBER)
    agents = forms.ModelMultipleChoiceField(
        Agent.objects.order_by("name"),
        label=_("Agents that a reviewer reviews"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )


class InviteForm(RoleForm):
    name = forms.CharField(
        label=_("Name"),
        help_text=_(
            "Also the identifier of their own data. For single sign-on, use their e-mail address."
        ),
    )
    field_order = ["name"]


class ChangeForm(RoleForm):
    active = forms.BooleanField(label=_("May sign in"), required=False)


@page("GET", "POST", admin=True)
def user_list(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    form = InviteForm(request.POST or None)
    warning = ""
    if form.is_valid():
        name = form.cleaned_data["name"]
        warning = "" if request.POST.get("same_person") == name else users.handover_warning(name)
        if not warning:
            return _invite(request, viewer, users.create_user(**form.cleaned_data))
    rows = User.objects.select_related("account").prefetch_related("account__agents")
    context = {"form": form, "warning": warning, "page": paged(request, rows.order_by("username"))}
    return render(request, "accounts/users.html", context, status=422 if form.is_bound else 200)


@page("GET", "POST", admin=True)
def user(request: HttpRequest, viewer: Viewer, pk: int) -> HttpResponse:
    found = get_object_or_404(User, pk=pk)
    if "invite" in request.POST:
        return _invite(request, viewer, found)
    theirs = Viewer.of(found)
    agents = list(theirs.agents()) if theirs.role == Role.REVIEWER else []
    initial = {"role": theirs.role, "agents": agents, "active": found.is_active}
    form = ChangeForm(request.POST or None, initial=initial)
    if form.is_valid():
        users.change_user(user=found, actor=viewer.actor, **form.cleaned_data)
        messages.success(request, _("Saved “%s”") % found.username)
        return redirect("users")
    context = {"form": form, "subject": found, "theirs": theirs.person}
    return render(request, "accounts/user.html", context)


@page("POST", own_account=True)
def delete(request: HttpRequest, viewer: Viewer, pk: int) -> HttpResponse:
    is_own = pk == viewer.user.pk
    if not (viewer.is_admin or (is_own and viewer.person is None)):
        raise ForbiddenError(_("Only an admin can do this."))
    check_typed(request, str(_("delete")))
    users.delete_user(user=get_object_or_404(User, pk=pk), actor=viewer.actor)
    if is_own:
        auth.logout(request)
    messages.success(request, _("The login is deleted."))
    return redirect("sign-in" if is_own else "users")


def _invite(request: HttpRequest, viewer: Viewer, invited: User) -> HttpResponse:
    link = users.invitation(user=invited, actor=viewer.actor)
    if invited == viewer.user:
        auth.update_session_auth_hash(request, invited)
    context = {"subject": invited, "link": link, "days": conf.INVITATION_DAYS()}
    return render(request, "accounts/invited.html", context)
