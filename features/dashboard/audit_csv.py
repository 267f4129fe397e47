"""The audit log as CSV."""

import csv
import json
from typing import Protocol

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from foundation.accounts.forgotten import Withheld
from foundation.audit import chain
from foundation.audit.actors import Actor, ActorKind
from foundation.audit.log import Action
from foundation.audit.models import Entry

EXPORTED = Action("audit.exported", _("Exported the audit log"))

COLUMNS = ("position", "at", "action", "actor", "user", "person", "item", "details", "link")


class Writable(Protocol):
    def write(self, text: str, /) -> object: ...


def write(entries: QuerySet[Entry], out: Writable, actor: Actor) -> None:
    EXPORTED.record(actor)
    chain.extend()
    users = list(User.objects.all())
    names = {str(Actor(ActorKind.USER, str(user.pk))): user.username for user in users}
    withheld = Withheld(users)
    # Without the byte order mark, Excel reads names in the system's legacy encoding.
    out.write("\ufeff")
    writer = csv.writer(out, quoting=csv.QUOTE_ALL)
    writer.writerow(COLUMNS)
    for entry in entries.order_by("pk").iterator():
        cells = (
            str(entry.position or ""),
            entry.at.isoformat(),
            entry.action,
            entry.actor,
            "" if entry in withheld else names.get(entry.actor, ""),
            entry.person_ref,
            entry.item_ref,
            json.dumps(entry.details, sort_keys=True),
            entry.link,
        )
        writer.writerow(map(_as_text, cells))


def _as_text(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running a cell as a formula."""
    return f"'{cell}" if cell.lstrip()[:1] in tuple("=+-@＝＋－＠") else cell
