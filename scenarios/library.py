"""Scenarios as YAML: import, export, and the built-in ones."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from django.db import transaction
from django.utils.translation import gettext as _

from foundation.audit.actors import Actor
from foundation.errors import InvalidError, NotFoundError
from foundation.people.directory import lock
from foundation.people.models import Person
from foundation.text.decoding import decode
from learning.review import decisions, proposals, revisions
from learning.review.drafts import Draft, Source
from learning.review.kinds import plain_errors
from learning.review.models import Item, ItemQuerySet
from learning.review.states import ENDED, State
from scenarios.fields import load_yaml
from scenarios.scenario import Scenario

MAX_BYTES = 2 * 2**20


@dataclass
class Imported:
    added: list[Item] = field(default_factory=list)
    revised: list[Item] = field(default_factory=list)
    unchanged: list[Item] = field(default_factory=list)

    @property
    def summary(self) -> str:
        counts = {name: len(items) for name, items in vars(self).items()}
        return _("New: %(added)d. Changed: %(revised)d. Known already: %(unchanged)d.") % counts


def parse(data: bytes) -> list[Scenario]:
    """A list of scenarios, one under ``scenarios:``, or a scenario in each document."""
    if len(data) > MAX_BYTES:
        raise InvalidError(_("The file is larger than 2 MB. Split it."))
    entries: list[Any] = []
    for document in filter(None, load_yaml(decode(data).rstrip("\x1a"))):
        listed = document.get("scenarios", [document]) if isinstance(document, dict) else document
        entries += listed if isinstance(listed, list) else [listed]
    if not entries:
        raise InvalidError(_("The file holds no scenarios. Export some to see the format."))
    found: dict[str, Scenario] = {}
    for number, entry in enumerate(entries, 1):
        try:
            with plain_errors():
                scenario = Scenario.model_validate(entry)
            if found.setdefault(scenario.id, scenario) != scenario:
                raise InvalidError(_("An earlier one has the id “%s” too.") % scenario.id)
        except InvalidError as error:
            raise InvalidError(
                _("Scenario %(number)d can't be read, so nothing was imported. %(cause)s")
                % {"number": number, "cause": error}
            ) from None
    return list(found.values())


def document(items: Iterable[Item]) -> dict[str, object]:
    """Each item's approved revision, or its latest where none is."""
    return {"scenarios": [(item.approved or item.head).payload.model_dump() for item in items]}


def dump(items: Iterable[Item]) -> str:
    return yaml.safe_dump(document(items), allow_unicode=True, sort_keys=False, width=100)


def current(person: Person | None, among: ItemQuerySet | None = None) -> list[Item]:
    items = Item.objects.all() if among is None else among
    items = items.filter(person=person, kind="scenario").exclude(state__in=ENDED)
    return list(items.select_related("head", "approved").order_by("created_at", "pk"))


@transaction.atomic
def import_yaml(*, person: Person, data: bytes, origin: str, actor: Actor) -> Imported:
    """New ids become pending items, and known ones get a revision. Nothing is approved."""
    scenarios = parse(data)
    lock(person.pk)
    known = {item.head.payload.id: item for item in current(person)}
    report = Imported()
    for scenario in scenarios:
        if (item := known.get(scenario.id)) is None:
            report.added.append(_propose(person, scenario, Source.HAND, actor, origin))
        elif scenario in (item.head.payload, (item.approved or item.head).payload):
            report.unchanged.append(item)
        else:
            reason = _("Imported from %s") % origin
            report.revised.append(
                revisions.revise(item=item, payload=scenario, actor=actor, reason=reason)
            )
    return report


@cache
def built_in() -> dict[str, Scenario]:
    shipped = parse(Path(__file__).with_name("built_in.yaml").read_bytes())
    return {scenario.id: scenario for scenario in shipped}


def switched_on(person: Person | None) -> dict[str, Item]:
    items = (item for item in current(person) if item.source == Source.BUILT_IN)
    return {item.origin: item for item in items if item.state != State.PENDING}


@transaction.atomic
def switch(*, person: Person, id: str, on: bool, actor: Actor) -> Item | None:
    """Switching on is the person's sign-off on the shipped text, and switching off retires it."""
    if id not in built_in():
        raise NotFoundError(
            _("There is no built-in scenario “%(id)s”. They are: %(ids)s.")
            % {"id": id, "ids": ", ".join(built_in())}
        )
    lock(person.pk)
    item = switched_on(person).get(id)
    if on and item is None:
        item = _propose(person, built_in()[id], Source.BUILT_IN, actor, id)
        return decisions.approve(item=item, revision=item.head.number, actor=actor)
    if item and not on:
        return decisions.retire(item=item, revision=item.head.number, actor=actor)
    return item


def _propose(person: Person, scenario: Scenario, source: str, actor: Actor, origin: str) -> Item:
    draft = Draft(kind="scenario", payload=scenario, source=source, origin=origin)
    item = proposals.propose(person=person, draft=draft, actor=actor).item
    assert item
    return item
