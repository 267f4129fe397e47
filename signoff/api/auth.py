"""A route is for agents unless it says ``auth=for_users``. Its caller is ``request.auth``."""

from django.http import HttpRequest
from ninja.security.base import AuthBase

from bridge.callers import AgentCaller, UserCaller, authenticate_agent, authenticate_user, bearer
from foundation.accounts.access import SAFE_METHODS


class AgentRequest(HttpRequest):
    auth: AgentCaller


class UserRequest(HttpRequest):
    auth: UserCaller


class AgentToken(AuthBase):
    openapi_type = "http"
    openapi_scheme = "bearer"
    openapi_description = "From `signoff token create --agent NAME`."

    def __call__(self, request: HttpRequest) -> AgentCaller:
        return authenticate_agent(_secret(request))


class UserToken(AuthBase):
    openapi_type = "http"
    openapi_scheme = "bearer"
    openapi_description = "From `signoff token create --user NAME`. It has that user's role."

    def __call__(self, request: HttpRequest) -> UserCaller:
        return authenticate_user(_secret(request), to_write=request.method not in SAFE_METHODS)


def _secret(request: HttpRequest) -> str:
    return bearer(request.META.get("HTTP_AUTHORIZATION", ""))


for_agents = AgentToken()
for_users = UserToken()
