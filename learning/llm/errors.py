"""Why the model gave no answer. No message quotes a prompt or a reply."""

from foundation.errors import SignoffError


class LlmError(SignoffError):
    """``retry_after`` is the seconds to wait, where known.

    ``detail`` is the provider's own wording. It may echo the request, so it is shown only for a
    request that held nobody's text.
    """

    http_status = 503

    def __init__(self, message: str, *, retry_after: float | None = None, detail: str = "") -> None:
        super().__init__(message)
        self.retry_after = retry_after
        self.detail = detail


class UnavailableError(LlmError):
    """A time-out, a rate limit or a server's fault: the same request may work later."""


class NoReplyError(UnavailableError):
    """The request went out and nothing came back, so the provider may have charged for it."""


class RejectedError(LlmError):
    """The address, key, model or account is wrong: someone has to put it right."""


class NoRouteError(RejectedError):
    """The server has no such route or model."""


class BadRequestError(RejectedError):
    """The endpoint works, but not for this request."""


class UnusableReplyError(LlmError):
    """The model refused, or what it wrote is not what was asked for."""


class BudgetError(LlmError):
    """The day's tokens would not cover the request."""


class OverdueError(RejectedError):
    """A command had to be ended. Its provider may have charged for the request."""


class NotAgreedError(LlmError):
    """Nobody has yet seen what the command would cost, and gone ahead."""
