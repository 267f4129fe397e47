"""The closed registry of audited actions, and the one way to write an entry."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from foundation.audit.actors import Actor
from foundation.audit.chain import stamp_of
from foundation.audit.models import Entry

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

ACTIONS: dict[str, "Action"] = {}

_OPAQUE = re.compile(r"[a-z0-9_.:-]{0,64}")


@dataclass(frozen=True)
class Action:
    name: str
    label: "StrOrPromise"

    def __post_init__(self) -> None:
        ACTIONS[self.name] = self

    def record(
        self, actor: Actor, /, *, person: str | None = "", item: str = "", **details: float | str
    ) -> Entry:
        """Call this inside the transaction that makes the change."""
        for name, value in details.items():
            if isinstance(value, str) and not _OPAQUE.fullmatch(value):
                raise ValueError(f"The audit detail {name!r} is not an id, a code or a count.")
        entry = Entry(
            action=self.name,
            actor=str(actor),
            person_ref=person or "",
            item_ref=item,
            details=details,
        )
        entry.stamp = stamp_of(entry)
        entry.save(force_insert=True)
        return entry
