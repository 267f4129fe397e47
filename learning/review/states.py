"""The states of an item, and the one table of the moves between them."""

from django.db import models
from django.utils.translation import gettext_lazy as _


class State(models.TextChoices):
    PENDING = "pending", _("Pending")
    TRIAL = "trial", _("On trial")
    ACTIVE = "active", _("Active")
    QUARANTINED = "quarantined", _("Quarantined")
    STALE = "stale", _("Stale")
    ARCHIVED = "archived", _("Archived")
    REJECTED = "rejected", _("Rejected")
    SUPERSEDED = "superseded", _("Superseded")
    DEPRECATED = "deprecated", _("Retired")


SERVED = (State.TRIAL, State.ACTIVE, State.STALE)
LIVE = (State.PENDING, *SERVED, State.QUARANTINED)
ENDED = (State.REJECTED, State.SUPERSEDED, State.DEPRECATED)

_RETIRED = {State.SUPERSEDED, State.DEPRECATED}

MOVES: dict[str, set[State]] = {
    State.PENDING: {State.ACTIVE, State.TRIAL, State.QUARANTINED, State.REJECTED, State.SUPERSEDED},
    State.TRIAL: {State.ACTIVE, State.QUARANTINED, State.REJECTED, *_RETIRED},
    State.ACTIVE: {State.STALE, State.ARCHIVED, State.QUARANTINED, *_RETIRED},
    State.STALE: {State.ACTIVE, State.ARCHIVED, State.QUARANTINED, *_RETIRED},
    State.QUARANTINED: {State.ACTIVE, State.TRIAL, *_RETIRED},
    State.ARCHIVED: {State.ACTIVE, *_RETIRED},
    State.REJECTED: {State.PENDING},
    State.SUPERSEDED: {State.PENDING},
    State.DEPRECATED: {State.PENDING},
}


class Attention(models.TextChoices):
    """Why an item is in the inbox."""

    NEW = "new", _("New")
    CHANGED = "changed", _("Changed")
    GRADUATE = "graduate", _("Ready to graduate")
    STANDING = "standing", _("Activated automatically")
    RETIRE = "retire", _("Proposed for retirement")
    NOT_STICKING = "not_sticking", _("Not sticking")
