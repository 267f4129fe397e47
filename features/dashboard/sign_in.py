"""Signing in and out."""

import time

from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm, SetPasswordForm
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from features.dashboard import oidc
from foundation.accounts import conf, links, users
from foundation.accounts.access import Viewer, page

# In the session: until when the password may be set without giving the old one.
_VOUCHED_UNTIL = "vouched_until"


class SignInForm(AuthenticationForm):
    def clean_username(self) -> str:
        """As it is stored, so that wrong passwords count against one name, however it is typed."""
        typed: str = self.cleaned_data["username"]
        user = users.find_user(typed)
        return user.username if user else typed


@login_not_required
@require_http_methods(["GET", "POST"])
def sign_in(request: HttpRequest) -> HttpResponse:
    form = SignInForm(request, request.POST or None)
    if form.is_valid():
        _log_in(request, form.get_user(), "password")
        wanted = request.GET.get("next", "")
        is_ours = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, None)
        return redirect(wanted if is_ours else "inbox")
    return _sign_in_page(request, form, status=422 if form.is_bound else 200)


@login_not_required
@require_http_methods(["GET", "POST"])
def sign_in_by_link(request: HttpRequest, secret: str) -> HttpResponse:
    is_invitation = "invited" in request.GET
    # Mail and chat programs open links to preview them, which must not use an invitation up.
    if is_invitation and request.method == "GET":
        return render(request, "accounts/invitation.html")
    if user := links.redeem(secret):
        _log_in(request, user, "link")
        request.session[_VOUCHED_UNTIL] = time.time() + 60 * conf.LINK_MINUTES()
        if is_invitation:
            user.set_unusable_password()
            user.save(update_fields=["password"])
            auth.update_session_auth_hash(request, user)
            return redirect("password")
    elif is_invitation or not request.user.is_authenticated:
        return _sign_in_page(request, AuthenticationForm(request), status=403)
    return redirect("inbox")


@login_not_required
@require_GET
def oidc_begin(request: HttpRequest) -> HttpResponse:
    return oidc.begin(request)


@login_not_required
@require_GET
def oidc_callback(request: HttpRequest) -> HttpResponse:
    _log_in(request, oidc.finish(request), "oidc")
    return redirect("inbox")


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    auth.logout(request)
    return redirect("sign-in")


@page("GET", "POST", own_account=True)
def password(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    came_by_link = request.session.get(_VOUCHED_UNTIL, 0) > time.time()
    needs_old = viewer.user.has_usable_password() and not came_by_link
    form_class = PasswordChangeForm if needs_old else SetPasswordForm
    form = form_class(viewer.user, request.POST or None)
    if form.is_valid():
        auth.update_session_auth_hash(request, form.save())
        request.session.pop(_VOUCHED_UNTIL, None)
        messages.success(request, _("Your password is set."))
        return redirect("inbox")
    status = 422 if form.is_bound else 200
    return render(request, "accounts/password.html", {"form": form}, status=status)


def _log_in(request: HttpRequest, user: User, way: str) -> None:
    auth.login(request, user, "django.contrib.auth.backends.ModelBackend")
    users.SIGNED_IN.record(Viewer.of(user).actor, by=way)


def _sign_in_page(request: HttpRequest, form: AuthenticationForm, status: int) -> HttpResponse:
    context = {
        "form": form,
        "spent": status == 403,
        "has_oidc": bool(conf.OIDC_ISSUER()),
        "has_passwords": User.objects.exclude(password__startswith="!").exists(),
    }
    return render(request, "accounts/sign_in.html", context, status=status)
