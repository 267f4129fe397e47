"""What can be notified. A message is made of fixed words, counts and a link, and nothing else."""

from collections.abc import Mapping

from django.db import models
from django.utils.translation import gettext_lazy as _


class Event(models.TextChoices):
    WAITING = "waiting", _("Waiting for review")
    SYNC = "sync", _("Sync done")
    DREAM = "dream", _("Dream done")
    DEMOTION = "demotion", _("An item was demoted")
    DELIVERY = "delivery", _("A delivery is failing")


# The name of the page that each links to.
PAGES = {
    Event.WAITING: "inbox",
    Event.SYNC: "conversations",
    Event.DREAM: "dreams",
    Event.DEMOTION: "audit",
    Event.DELIVERY: "agents",
}

COUNTS = {
    "waiting": _("Items in the inbox"),
    "new": _("New since yesterday"),
    "conversations": _("Conversations"),
    "skipped": _("Files skipped"),
    "proposals": _("Proposals"),
    "items": _("Items no longer served"),
    "targets": _("Targets"),
}


def body_of(counts: Mapping[str, int], link: str) -> str:
    lines = [f"{label}: {counts[name]:d}" for name, label in COUNTS.items() if name in counts]
    return "\n".join([*lines, link])
