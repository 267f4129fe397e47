"""Errors that are meant for a person. Every entry point shows their text, with no traceback."""


class SignoffError(Exception):
    """The message names the cause and the way out."""

    http_status = 422


class InvalidError(SignoffError):
    """The input can't be used as it is."""


class NotFoundError(SignoffError):
    """It does not exist, or the actor may not know that it does."""

    http_status = 404


class ForbiddenError(SignoffError):
    """The actor may not do this."""

    http_status = 403


class ConflictError(SignoffError):
    """The request is well formed, but the present state does not allow it."""

    http_status = 409


class SetupError(SignoffError):
    """A setting, key or service is missing or wrong."""

    http_status = 503
