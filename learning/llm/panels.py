"""The LLM's parts of the Settings, Jobs and Import pages."""

from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

from django.http import HttpRequest

from foundation.accounts.access import Viewer
from foundation.web.panels import panel
from learning.llm import budget, command, conf, configuration, prompts, waiting_jobs
from learning.llm.forms import SettingsForm
from learning.llm.models import Usage

_DAYS_SHOWN = 7


@panel("settings", "llm/settings.html", order=10)
def settings(request: HttpRequest, viewer: Viewer, subject: None) -> dict[str, Any] | None:
    if not viewer.is_admin:
        return None
    return {
        "form": SettingsForm(),
        "configured": configuration.is_configured(),
        "fixed": conf.URL() and {"host": _host(conf.URL()), "model": conf.MODEL()},
        "fixed_command": bool(conf.COMMAND()),
        "command": configuration.current() if configuration.is_command() else None,
        "agreed": configuration.is_agreed(),
        "stopped": configuration.is_command() and configuration.saved().stopped,
        "fixed_budget": configuration.budget_is_fixed(),
        "daily_tokens": configuration.daily_tokens(),
        "prompt_folder": prompts.override_folder(),
        "prompts": sorted(prompts.DECLARED.values(), key=lambda prompt: prompt.name),
    }


@panel("llm_ready", "llm/hosts.html")
def ready(request: HttpRequest, viewer: Viewer, subject: None) -> dict[str, Any] | None:
    if not viewer.is_admin or configuration.is_configured():
        return None
    found = command.installed()
    return {"commands": found} if found else None


@panel("jobs", "llm/usage.html")
def usage(request: HttpRequest, viewer: Viewer, subject: None) -> dict[str, Any] | None:
    if not viewer.sees_all:
        return None
    recent = Usage.objects.filter(date__gt=budget.today() - timedelta(days=_DAYS_SHOWN))
    rows = list(recent.order_by("-date", "prompt"))
    if not rows and not configuration.is_configured():
        return None
    charged, limit = budget.charged_today(), configuration.daily_tokens()
    return {
        "rows": rows,
        "charged": charged,
        "limit": limit,
        "left": max(0, limit - charged),
        "stuck": waiting_jobs.stuck().count(),
        "stopped": configuration.is_command() and configuration.saved().stopped,
        "is_admin": viewer.is_admin,
    }


def _host(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""
