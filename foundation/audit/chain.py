"""The audit log's hash chain.

An entry is stamped with a keyed hash as it is written, and linked into the chain moments later by
``extend``. Linking inside the writer's transaction would make every decision wait for every other.
"""

import hashlib
import json
from dataclasses import dataclass
from datetime import UTC

from django.db import transaction
from django.utils.translation import gettext as _

from foundation.audit.models import ChainEnd, Entry
from foundation.encryption.keys import installation_key

AT_ONCE = 500


@dataclass(frozen=True)
class Verdict:
    """``end`` is worth keeping elsewhere: given back later, it shows a log that was wound back."""

    entries: int
    end: str
    problem: str = ""


def stamp_of(entry: Entry) -> str:
    return installation_key().digest(
        "audit",
        entry.at.astimezone(UTC).isoformat(),
        entry.action,
        entry.actor,
        entry.person_ref,
        entry.item_ref,
        json.dumps(entry.details, sort_keys=True),
    )


def extend() -> None:
    """Link the committed entries that are not in the chain yet."""
    loose = Entry.objects.filter(position=None).order_by("pk")
    while loose.exists():
        with transaction.atomic():
            end, is_new = ChainEnd.objects.select_for_update().get_or_create(pk=1)
            # Building on a forged end would hide the forgery. `verify` reports it.
            if (is_new and Entry.objects.exclude(position=None).exists()) or (
                not is_new and end.stamp != _end_stamp(end.position, end.link)
            ):
                return
            entries = list(loose[:AT_ONCE])
            for entry in entries:
                end.position = entry.position = end.position + 1
                end.link = entry.link = _link(end.link, entry)
            Entry.objects.bulk_update(entries, ["position", "link"])
            end.stamp = _end_stamp(end.position, end.link)
            end.save()


def verify(earlier_end: str = "") -> Verdict:
    extend()
    end = ChainEnd.objects.first() or ChainEnd(stamp=_end_stamp(0, ""))
    count, link, has_earlier_end = 0, "", not earlier_end
    for entry in Entry.objects.filter(position__lte=end.position).order_by("position").iterator():
        count, link = count + 1, _link(link, entry)
        if entry.position != count:
            return Verdict(count - 1, "", _("Entry %d of the chain is missing.") % count)
        if entry.stamp != stamp_of(entry) or entry.link != link:
            return Verdict(count - 1, "", _("Entry %d of the chain was changed.") % count)
        has_earlier_end = has_earlier_end or link == earlier_end
    if end.stamp != _end_stamp(count, link) or (not count and Entry.objects.exists()):
        return Verdict(
            count, "", _("The chain's end was cut off or changed, after entry %d.") % count
        )
    if not has_earlier_end:
        return Verdict(count, link, _("The chain does not contain the end that you gave."))
    return Verdict(count, link)


def _link(previous: str, entry: Entry) -> str:
    return hashlib.sha256(f"{previous}:{entry.stamp}".encode()).hexdigest()


def _end_stamp(position: int, link: str) -> str:
    return installation_key().digest("audit end", str(position), link)
