import pkgutil
from importlib import import_module
from importlib.resources import files

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import URLPattern, URLResolver, path, re_path
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt

from foundation.accounts.access import Viewer, page
from signoff.api import routes
from signoff.api.bodies import refusal
from signoff.api.root import api


@page()
def docs(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    return render(request, "api/docs.html")


@page()
def docs_asset(request: HttpRequest, viewer: Viewer, name: str) -> HttpResponse:
    """From ninja's own copy, since its page would fetch them from a CDN."""
    content = (files("ninja") / "static" / "ninja" / name).read_bytes()
    return HttpResponse(
        content, content_type="text/css" if name.endswith(".css") else "text/javascript"
    )


@csrf_exempt
@login_not_required
def unknown(request: HttpRequest) -> HttpResponse:
    return refusal(_("There is no such route. /api/v1/openapi.json lists them."), 404)


urlpatterns: list[URLPattern | URLResolver] = []
for _found in pkgutil.iter_modules(routes.__path__):
    _module = import_module(f"{routes.__name__}.{_found.name}")
    urlpatterns += getattr(_module, "urlpatterns", [])
    if hasattr(_module, "router"):
        api.add_router("", _module.router)

_urls = api.urls
for _route in _urls[0]:
    # These take a token in place of a session.
    if isinstance(_route, URLPattern):
        login_not_required(_route.callback)

urlpatterns += [
    path("api/v1/", unknown),
    path("api/v1/", _urls),
    path("api/v1/docs", docs, name="api-docs"),
    re_path(
        r"^api/v1/docs/(?P<name>swagger-ui(?:\.css|-bundle\.js|-init\.js))$",
        docs_asset,
        name="api-docs-asset",
    ),
    re_path(r"^api/", unknown),
]
