"""Everything that is stored about one person, as JSON values."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any

from django.apps import apps
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from foundation.audit.actors import Actor
from foundation.audit.log import Action
from foundation.audit.models import Entry
from foundation.people.models import Person
from foundation.privacy import Privacy

EXPORTED = Action("person.exported", _("Exported a person's data"))

Builder = Callable[[Person], Any]


@dataclass(frozen=True)
class _Section:
    build: Builder
    replaces: tuple[type[models.Model], ...]


_SECTIONS: dict[str, _Section] = {}


def section(name: str, *replaces: type[models.Model]) -> Callable[[Builder], Builder]:
    """Add a readable part to the export. Tables that it does not replace are exported as rows."""

    def register(build: Builder) -> Builder:
        _SECTIONS[name] = _Section(build, replaces)
        return build

    return register


def models_that_are(*sorts: Privacy) -> Iterator[type[models.Model]]:
    for model in apps.get_models():
        if model is not Person and getattr(model, "privacy", None) in sorts:
            yield model


def export(*, person: Person, actor: Actor) -> dict[str, Any]:
    EXPORTED.record(actor, person=person.pk)
    replaced = {model for part in _SECTIONS.values() for model in part.replaces}
    records = {
        model._meta.label_lower: [as_row(row) for row in rows.iterator()]
        for model in models_that_are(Privacy.PERSONAL)
        if model not in replaced
        for rows in [model._base_manager.filter(person=person)]
    }
    return {
        "person": person.identifier,
        "exported_at": timezone.now().isoformat(),
        **{name: part.build(person) for name, part in _SECTIONS.items()},
        "records": {label: rows for label, rows in records.items() if rows},
        "audit": [as_row(row) for row in Entry.objects.filter(person_ref=person.pk).order_by("pk")],
    }


def as_row(row: models.Model) -> dict[str, Any]:
    """Fields named in a model's ``not_exported`` (credentials, say) are left out."""
    hidden = {"person", *getattr(row, "not_exported", ())}
    return {
        field.name: _plain(getattr(row, field.attname))
        for field in row._meta.concrete_fields
        if field.name not in hidden
    }


def _plain(value: Any) -> Any:
    if isinstance(value, date):
        return value.isoformat()
    return bytes(value).hex() if isinstance(value, bytes | memoryview) else value
