"""One request to a model, bounded in time and size."""

import ssl
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from functools import cache
from urllib.parse import urlsplit

from django.utils.translation import gettext as _

from learning.llm import command, conf, ollama, providers
from learning.llm.command import Command
from learning.llm.endpoint import Endpoint
from learning.llm.errors import NoReplyError, RejectedError, UnavailableError
from learning.llm.providers import Dialect, Reply, Request

_CONNECT_SECONDS = 10.0
_MAX_REPLY_BYTES = 4 * 1024 * 1024
_MAX_RETRY_AFTER = 24 * 3600.0


def send(endpoint: Endpoint | Command, request: Request, dialect: Dialect) -> Reply:
    if isinstance(endpoint, Command):
        return command.send(endpoint, request)
    import httpx2

    seconds, host = request.seconds, endpoint.host
    deadline = time.monotonic() + seconds
    too_slow = NoReplyError(
        _(
            "%(host)s did not answer within %(seconds)s seconds. If the model is just "
            "slow, raise %(setting)s."
        )
        % {"host": host, "seconds": f"{seconds:g}", "setting": conf.TIMEOUT.variable}
    )
    content = bytearray()
    try:
        # Redirects are not followed: they would take the key to a host that nobody chose.
        with httpx2.stream(
            "POST",
            ollama.url(endpoint.url) if dialect.native else endpoint.request_url,
            json=providers.body(endpoint, request, dialect),
            headers=providers.headers(endpoint),
            timeout=httpx2.Timeout(seconds, connect=min(seconds, _CONNECT_SECONDS)),
            verify=_certificates(),
            trust_env=urlsplit(endpoint.url).hostname not in ("localhost", "127.0.0.1", "::1"),
        ) as response:
            for chunk in response.iter_bytes():
                content += chunk
                if time.monotonic() > deadline:
                    raise too_slow
                if len(content) > _MAX_REPLY_BYTES:
                    raise NoReplyError(_("%s sent far more than a reply. Check the URL.") % host)
    except (httpx2.InvalidURL, UnicodeError):
        raise RejectedError(_("The LLM's URL is not a valid address. Correct it.")) from None
    except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError) as error:
        raise UnavailableError(
            _("Can't connect to %s. Check that the server is running and the URL is right.") % host,
            detail=str(error),
        ) from None
    except httpx2.TimeoutException:
        raise too_slow from None
    except httpx2.HTTPError:
        raise NoReplyError(_("%s broke off its reply. Try again later.") % host) from None
    wait = _retry_after(response.headers)
    return providers.read(endpoint, response.status_code, bytes(content), wait)


@cache
def _certificates() -> ssl.SSLContext:
    import httpx2

    return httpx2.create_ssl_context()


def _retry_after(headers: Mapping[str, str]) -> float | None:
    value = headers.get("retry-after", "")
    try:
        seconds = float(value)
    except ValueError:
        try:
            seconds = parsedate_to_datetime(value).timestamp() - time.time()
        except (ValueError, OverflowError):
            return None
    return min(max(0.0, seconds), _MAX_RETRY_AFTER)
