"""What a form sent: a typed confirmation, or a file."""

from django.http import HttpRequest
from django.utils.translation import gettext as _

from foundation.errors import InvalidError


def check_typed(request: HttpRequest, word: str) -> None:
    """The typed confirmation of ``web/confirm.html``, which only erasure asks for."""
    if request.POST.get("confirm", "").strip().casefold() != word.casefold():
        raise InvalidError(_("Nothing was erased. Type “%s” to confirm.") % word)


def uploaded(request: HttpRequest, limit: int) -> tuple[str, bytes]:
    """The name and bytes of the form's file: one byte past the limit at most, so it is noticed."""
    file = request.FILES.get("file")
    if file is None:
        raise InvalidError(_("Choose a file first."))
    return file.name or "", file.read(limit + 1)
