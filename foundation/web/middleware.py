from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils.cache import patch_vary_headers
from django.utils.deprecation import MiddlewareMixin

from foundation.errors import ConflictError, InvalidError, SignoffError
from foundation.web.responses import back

# Sent by ``unsaved.js`` for a form whose page must stay until the form is accepted.
IN_PLACE = "Signoff-In-Place"


class PageMiddleware(MiddlewareMixin):
    """Keeps decrypted text out of caches, and shows a ``SignoffError`` as its message.

    A page that made a request without leaving gets a refusal as a notice, and so keeps its forms.
    """

    def process_response(
        self, request: HttpRequest, response: HttpResponseBase
    ) -> HttpResponseBase:
        if _stays(request) and response.status_code in (302, 403) and _lacks_sign_in(request):
            response = _notice(request, "accounts/expired.html", {}, 403)
        elif IN_PLACE in request.headers and response.status_code == 302:
            response.status_code, response["HX-Redirect"] = 200, response["Location"]
        response.headers.setdefault("Cache-Control", "no-store")
        patch_vary_headers(response, ["HX-Request"])
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, SignoffError):
            return None
        if _stays(request):
            return _notice(request, "web/error.html#notice", {"error": error}, error.http_status)
        is_form = request.method == "POST" and "Referer" in request.headers
        if is_form and isinstance(error, ConflictError | InvalidError):
            messages.error(request, str(error))
            return back(request)
        return render(request, "web/error.html", {"error": error}, status=error.http_status)


def _stays(request: HttpRequest) -> bool:
    return "HX-Request" in request.headers or IN_PLACE in request.headers


def _lacks_sign_in(request: HttpRequest) -> bool:
    view = request.resolver_match and request.resolver_match.func
    return getattr(view, "login_required", True) and not request.user.is_authenticated


def _notice(
    request: HttpRequest, template: str, context: dict[str, Any], status: int
) -> HttpResponse:
    response = render(request, template, context, status=status)
    response["HX-Retarget"], response["HX-Reswap"] = "#notices", "innerHTML"
    response["HX-Reselect"], response["HX-Replace-Url"] = ".notice", "false"
    return response
