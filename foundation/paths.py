"""Paths that a person typed."""

from pathlib import Path

from django.utils.translation import gettext as _

from foundation.errors import InvalidError


def expanded(path: str | Path) -> Path:
    """With ``~`` or ``~user`` replaced by that home folder."""
    try:
        return Path(path).expanduser()
    except (RuntimeError, ValueError):
        raise InvalidError(
            _("%(path)s names no user's home folder. Did you mean ~/%(rest)s?")
            % {"path": path, "rest": str(path).lstrip("~")}
        ) from None
