"""Where the model is. Only Signoff's own settings count: no other program's key is ever read."""

import re
from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.parse import urlsplit

from django.utils.translation import gettext as _

from foundation.errors import InvalidError, SetupError
from learning.llm import conf, ollama

APIS = ("openai", "anthropic", "ollama")


@dataclass(frozen=True, slots=True)
class Endpoint:
    url: str
    model: str
    key: str = field(default="", repr=False)
    api: str = ""

    def __post_init__(self) -> None:
        try:
            parts = urlsplit(self.url)
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid or re.search(r"[\x00-\x20\x7f]", self.url):
            raise InvalidError(
                _("The URL must look like http://localhost:11434/v1 or https://host/v1.")
            )
        if "@" in parts.netloc:
            raise InvalidError(_("The URL holds a user name or password. Give the key on its own."))
        if not self.model:
            raise InvalidError(_("The model's name is missing."))
        if not re.fullmatch(r"[!-~]*", self.key):
            raise InvalidError(
                _("The key holds a space or a character outside ASCII. Copy it again.")
            )
        if self.api and self.api not in APIS:
            raise InvalidError(_("The API must be openai, anthropic or ollama."))

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc

    @property
    def is_local(self) -> bool:
        """On this computer or its own network, where models are small."""
        name = urlsplit(self.url).hostname or ""
        try:
            return not ip_address(name).is_global
        except ValueError:
            return "." not in name or name.endswith((".local", ".localhost", ".internal", ".lan"))

    @property
    def speaks_ollama(self) -> bool:
        if self.api or self.speaks_anthropic:
            return self.api == "ollama"
        parts = urlsplit(self.url)
        return parts.port == ollama.PORT or parts.path.rstrip("/").endswith("/api/chat")

    @property
    def speaks_anthropic(self) -> bool:
        if self.api:
            return self.api == "anthropic"
        parts = urlsplit(self.url)
        segments = parts.path.strip("/").split("/")
        if segments[-1] == "completions":
            return False
        return (
            parts.hostname == "api.anthropic.com"
            or "anthropic" in segments
            or segments[-1] == "messages"
        )

    @property
    def request_url(self) -> str:
        """People give a bare host, a base URL or the whole route. All three work."""
        parts = urlsplit(self.url)
        path = parts.path.rstrip("/")
        route = "/messages" if self.speaks_anthropic else "/chat/completions"
        base = path.removesuffix(route)
        if not path or (self.speaks_anthropic and base == path and not base.endswith("/v1")):
            base += "/v1"
        return parts._replace(path=base + route, fragment="").geturl()


def from_environment() -> Endpoint | None:
    if not conf.URL():
        return None
    try:
        return Endpoint(conf.URL(), conf.MODEL(), conf.KEY(), conf.API().lower())
    except InvalidError as error:
        raise SetupError(
            _(
                "%s Check SIGNOFF_LLM_URL, SIGNOFF_LLM_MODEL, SIGNOFF_LLM_KEY and "
                "SIGNOFF_LLM_API, or unset them to go without an LLM."
            )
            % error
        ) from None
