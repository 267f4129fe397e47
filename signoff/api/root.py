import logging
from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from ninja import NinjaAPI
from ninja.errors import HttpError, ValidationError
from ninja.openapi.schema import OpenAPISchema
from ninja.operation import Operation

from foundation.errors import SignoffError
from signoff.api.auth import for_agents
from signoff.api.bodies import JsonParser, error_response, refusal

logger = logging.getLogger(__name__)

_REFUSALS = {
    400: "The body is not JSON.",
    401: "The token is missing, unknown or revoked.",
    403: "The token may not do this.",
    404: "It does not exist, or the token may not know that it does.",
    409: "The present state does not allow it.",
    413: "The body is too large.",
    422: "The input can't be used as it is.",
    429: "Over the rate limit. `Retry-After` gives the seconds to wait.",
    503: "The database is away. Send the request again.",
}
_ERROR_SCHEMA = {
    "type": "object",
    "properties": {"detail": {"type": "string", "description": "The cause and the way out."}},
    "required": ["detail"],
}


class Api(NinjaAPI):
    def get_openapi_operation_id(self, operation: Operation) -> str:
        return str(operation.view_func.__name__)

    def get_openapi_schema(self, **options: Any) -> OpenAPISchema:
        schema = super().get_openapi_schema(**options)
        schema["components"]["schemas"]["Error"] = _ERROR_SCHEMA
        content = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
        for methods in schema["paths"].values():
            for operation in methods.values():
                for status, meaning in _REFUSALS.items():
                    refused = {"description": meaning, "content": content}
                    operation["responses"].setdefault(status, refused)
        return schema


api = Api(
    title="Signoff",
    version="1",
    description="An agent's token reads what is approved, and proposes. A user's token decides.",
    urls_namespace="api",
    auth=for_agents,
    parser=JsonParser(),
    docs_url=None,
)


@api.exception_handler(SignoffError)
def _refused(request: HttpRequest, error: SignoffError) -> HttpResponse:
    return error_response(error)


@api.exception_handler(HttpError)
def _unreadable(request: HttpRequest, error: HttpError) -> HttpResponse:
    """ninja wraps whatever the parser raises."""
    if isinstance(error.__cause__, SignoffError):
        return error_response(error.__cause__)
    return refusal(str(error), error.status_code)


@api.exception_handler(ValidationError)
def _invalid(request: HttpRequest, error: ValidationError) -> HttpResponse:
    causes = (f"{cause['loc'][-1]}: {cause['msg']}" for cause in error.errors)
    return refusal("; ".join(causes) + ".", 422)


@api.exception_handler(RequestDataTooBig)
def _too_large(request: HttpRequest, error: RequestDataTooBig) -> HttpResponse:
    most = (settings.DATA_UPLOAD_MAX_MEMORY_SIZE or 0) >> 20
    return refusal(_("The body is over %d MB. Send it in parts, or import a file.") % most, 413)


@api.exception_handler(InterfaceError)
@api.exception_handler(OperationalError)
def _database_away(request: HttpRequest, error: Exception) -> HttpResponse:
    logger.error("An API request failed with the database's %s.", type(error).__name__)
    response = refusal(_("The database is away or full. Send the request again shortly."), 503)
    response["Retry-After"] = "5"
    return response
