"""What the engine needs to know about a kind of item. Each app registers its own."""

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from django import forms

from foundation.people.models import Person
from learning.review.drafts import Draft
from learning.review.models import Item
from learning.review.specs import SPECS, P, Spec, TextForm, plain_errors, spec_named
from learning.review.states import State

__all__ = ["KINDS", "Kind", "TextForm", "kind_named", "listed_kinds", "plain_errors", "register"]

K = TypeVar("K", bound="type[Kind[Any]]")

KINDS = cast("dict[str, Kind[Any]]", SPECS)


class Kind(Spec[P]):
    """``Spec`` has its name, its payload and its text. These are its rules for whole items."""

    def state_after_edit(self, item: Item) -> str:
        """The state of an approved item once its waiting revision is approved too."""
        return State.ACTIVE if item.state == State.STALE else item.state

    def caution(self, item: Item) -> str:
        """Why it needs a look of its own. Shown on its card, and keeps it out of bulk approval."""
        return ""

    def make_form(self, data: Mapping[str, Any] | None, item: Item | None) -> forms.Form:
        return self.form(data, initial=self.form_initial(item.head.payload) if item else None)

    def check_proposal(self, person: Person, draft: Draft) -> None:
        """Raise ``ConflictError`` if there is no room for it. Called under the person's lock."""

    def check_serving(self, item: Item) -> None:
        """Raise ``ConflictError`` if it may not begin to be served. Called under the lock."""


def register(kind: K) -> K:
    KINDS[kind.name] = kind()
    return kind


def kind_named(name: str) -> Kind[Any]:
    return cast("Kind[Any]", spec_named(name))


def listed_kinds() -> list[Kind[Any]]:
    listed = (kind for kind in KINDS.values() if kind.order is not None)
    return sorted(listed, key=lambda kind: kind.order or 0)
