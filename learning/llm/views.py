from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from foundation.accounts.access import Viewer, page
from foundation.errors import SetupError
from foundation.web.responses import back
from learning.llm import configuration, panels, waiting_jobs
from learning.llm.ask import check_connection
from learning.llm.command import Command
from learning.llm.endpoint import Endpoint
from learning.llm.errors import LlmError
from learning.llm.forms import SettingsForm


@page("POST", admin=True)
def save(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    form = SettingsForm(request.POST)
    if not form.is_valid():
        return _settings_page(request, viewer, {"form": form}, status=422)
    daily_tokens = form.cleaned_data.get("daily_tokens")
    configuration.save(
        new=form.endpoint, daily_tokens=daily_tokens, actor=viewer.actor, **form.options
    )
    waiting_jobs.retry_stuck()
    messages.success(request, _("Saved the LLM settings."))
    return redirect("settings")


@page("POST", admin=True)
def choose(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    chosen = configuration.choose(name=request.POST.get("name", ""), actor=viewer.actor)
    messages.success(
        request, _("%s is the model. It runs once you go ahead with an estimate.") % chosen.model
    )
    return back(request, "settings")


@page("POST", admin=True)
def check(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    """Try what is in the form, without saving it."""
    form = SettingsForm(request.POST)
    if form.is_valid():
        result = _outcome(form.endpoint)
    else:
        result = {"failure": _("Correct the form first."), "detail": _errors(form)}
    if "HX-Request" in request.headers:
        return render(request, "llm/settings.html#result", result)
    return _settings_page(request, viewer, {"form": form, **result})


@page("POST", admin=True)
def remove(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    daily_tokens = configuration.saved().daily_tokens
    configuration.save(new=None, daily_tokens=daily_tokens, actor=viewer.actor)
    messages.success(request, _("Removed the LLM and its key. Signoff goes on learning without."))
    return redirect("settings")


@page("POST", admin=True)
def retry(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    configuration.retry()
    return back(request, "jobs")


def _outcome(typed: Endpoint | Command | None) -> dict[str, Any]:
    try:
        endpoint = typed or configuration.current()
        if endpoint is None:
            return {"failure": _("No LLM is set.")}
        return {"model": endpoint.model, "seconds": check_connection(endpoint)}
    except LlmError as error:
        return {"failure": str(error), "detail": error.detail}
    except SetupError as error:
        return {"failure": str(error)}


def _errors(form: SettingsForm) -> str:
    return " ".join(
        f"{form[name].label}: {error}" if name in form.fields else str(error)
        for name, errors in form.errors.items()
        for error in errors
    )


def _settings_page(
    request: HttpRequest, viewer: Viewer, context: dict[str, Any], status: int = 200
) -> HttpResponse:
    whole = (panels.settings(request, viewer, None) or {}) | context
    return render(request, "llm/settings_page.html", whole, status=status)
