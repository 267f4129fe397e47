from typing import BinaryIO, cast

from django.contrib.auth.decorators import login_not_required
from django.contrib.staticfiles import views as static_files
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe

from foundation.accounts.access import Viewer, page


@login_not_required
@require_safe
def healthz(request: HttpRequest) -> HttpResponse:
    return HttpResponse("ok\n", content_type="text/plain")


@login_not_required
@require_safe
def asset(request: HttpRequest, path: str) -> HttpResponseBase:
    """There are a handful of small assets, so no other server or collecting step is needed."""
    response: HttpResponseBase = static_files.serve(request, path, insecure=True)
    if isinstance(response, FileResponse):
        # Under ASGI, Django can't stream from a file.
        with cast(BinaryIO, response.file_to_stream) as file:
            response = HttpResponse(file.read(), headers=response.headers)
    response["Cache-Control"] = "no-cache"
    return response


@page()
def settings(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    return render(request, "web/settings.html")
