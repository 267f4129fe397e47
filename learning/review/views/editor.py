"""The form that adds or edits an item: its kind's own fields, and where it applies."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django import forms
from django.utils.translation import gettext as _
from pydantic import BaseModel

from foundation.errors import InvalidError
from foundation.people.models import Agent, Person, Project
from learning.review.kinds import Kind, plain_errors
from learning.review.models import EVERYWHERE, Item, Scope


class ScopeForm(forms.Form):
    prefix = "scope"

    def __init__(self, data: Mapping[str, Any] | None, person: Person | None, scope: Scope) -> None:
        super().__init__(data, initial={"project": scope.project_id, "agent": scope.agent_id})
        projects = sorted(
            Project.objects.filter(person=person), key=lambda row: row.label.casefold()
        )
        agents = Agent.objects.order_by("name").values_list("pk", "name")
        self.fields["project"] = forms.ChoiceField(
            label=_("Project"),
            required=False,
            choices=[("", _("Every project")), *((row.pk, row.label) for row in projects)],
        )
        self.fields["agent"] = forms.ChoiceField(
            label=_("Agent"), required=False, choices=[("", _("Every agent")), *agents]
        )


@dataclass
class Editor:
    kind: Kind[Any]
    item: Item | None
    form: forms.Form
    scope_form: ScopeForm
    # The revision that the form was filled in from, if the item has changed since.
    seen: int | None = None

    @classmethod
    def of(
        cls,
        kind: Kind[Any],
        person: Person | None,
        item: Item | None = None,
        data: Mapping[str, Any] | None = None,
    ) -> "Editor":
        scope_form = ScopeForm(data, person, item.head.scope if item else EVERYWHERE)
        form = kind.make_form(data, item)
        for field in form.fields.values():
            # A browser would cut a longer paste short without a word.
            field.widget.attrs.pop("maxlength", None)
        return cls(kind, item, form, scope_form)

    @property
    def status(self) -> int:
        return 409 if self.seen else 422 if self.form.is_bound else 200

    def overtaken(self, *, seen: int) -> None:
        self.seen = seen
        self.form.add_error(
            None,
            _(
                "This item changed while you were editing it, so your text is not saved yet. "
                "Read the change above. Saving again puts your text in its place."
            ),
        )

    def result(self) -> tuple[BaseModel, Scope] | None:
        """None if the forms hold errors to show."""
        if not (self.form.is_valid() and self.scope_form.is_valid()):
            return None
        try:
            with plain_errors(self.kind.labels):
                previous = self.item.head.payload if self.item else None
                payload = self.kind.from_form(self.form.cleaned_data, previous)
        except InvalidError as error:
            self.form.add_error(None, str(error))
            return None
        chosen = self.scope_form.cleaned_data
        if self.item and self.scope_form.add_prefix("project") not in self.scope_form.data:
            return payload, self.item.head.scope
        return payload, Scope(chosen["agent"] or None, chosen["project"] or None)
