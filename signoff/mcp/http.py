"""``/mcp``: Streamable HTTP with no sessions, so that any web process can answer any request."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any
from urllib.parse import urlsplit

from anyio.to_thread import run_sync
from django.conf import settings
from django.db import close_old_connections
from django.http.request import split_domain_port, validate_host
from django.utils.translation import gettext as _
from mcp.server.mcpserver import Context
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from bridge.callers import AgentCaller, authenticate_agent, bearer
from foundation.errors import ForbiddenError, SignoffError
from signoff.api.bodies import error_response
from signoff.mcp.server import build, scopes

_CALLER = "signoff.caller"


async def application(scope: Scope, receive: Receive, send: Send) -> None:
    try:
        caller = await run_sync(_admit, Headers(scope=scope))
    except SignoffError as error:
        refusal = error_response(error)
        response = Response(refusal.content, refusal.status_code, dict(refusal.headers))
        await response(scope, receive, send)
        return
    # A manager for each request needs no lifespan, so the SDK is loaded only once it is used.
    _server.streamable_http_app(
        json_response=True,
        stateless_http=True,
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )
    manager = _server.session_manager
    scopes.set(caller.scopes)
    async with manager.run():
        await manager.handle_request({**scope, _CALLER: caller}, receive, send)


def _admit(headers: Headers) -> AgentCaller:
    """Hosts are checked against Django's list, which can hold patterns that the SDK's can't."""
    for address in ("//" + headers.get("host", ""), *headers.getlist("origin")):
        if not _is_ours(address):
            raise ForbiddenError(_("That host or origin is not in SIGNOFF_ALLOWED_HOSTS."))
    try:
        return authenticate_agent(bearer(headers.get("authorization", "")))
    finally:
        close_old_connections()


def _is_ours(address: str) -> bool:
    try:
        name, _port = split_domain_port(urlsplit(address).netloc)
    except ValueError:
        return False
    return bool(name) and validate_host(name, settings.ALLOWED_HOSTS)


def _calling(context: Context[Any, Any]) -> AbstractContextManager[AgentCaller]:
    request = context.request_context.request
    assert request is not None
    return nullcontext(request.scope[_CALLER])


_server = build(_calling)
