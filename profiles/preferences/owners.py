"""Who may change the settings that are a person's own: that person, or an admin."""

from django.http import HttpRequest
from django.utils.translation import gettext as _

from foundation.accounts.access import Viewer
from foundation.errors import ForbiddenError
from foundation.people.models import Person


def is_owner(viewer: Viewer, person: Person | None) -> bool:
    return viewer.can_write and (viewer.is_admin or person == viewer.person)


def owned_subject(request: HttpRequest, viewer: Viewer) -> Person:
    if not is_owner(viewer, viewer.subject(request)):
        raise ForbiddenError(_("Only that person or an admin can do this."))
    return viewer.subject_to_write(request)
