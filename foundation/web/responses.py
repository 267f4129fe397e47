from typing import Any, TypeVar

from django.core.paginator import Page, Paginator
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme

M = TypeVar("M", bound=Model)

PAGE_SIZE = 50
# Counting stops here, so that a page costs the same with a million rows.
MOST_COUNTED = 999


def back(request: HttpRequest, fallback: str = "inbox") -> HttpResponse:
    """Redirect to the page that a form was sent from."""
    url = request.POST.get("next") or request.headers.get("Referer", "")
    is_ours = url_has_allowed_host_and_scheme(url, {request.get_host()}) and "/" in url
    return redirect(url if is_ours else fallback)


def paged(request: HttpRequest, rows: QuerySet[M], size: int = PAGE_SIZE) -> Page[M]:
    """For ``web/pager.html``, which expects it as ``page``."""
    return Paginator(rows, size).get_page(request.GET.get("page"))


def capped(rows: QuerySet[Any]) -> str:
    count = rows.order_by().values("pk")[: MOST_COUNTED + 1].count()
    return f"{MOST_COUNTED}+" if count > MOST_COUNTED else str(count or "")
