from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from features.search.engine import DEFAULT_LIMIT, LONGEST_QUERY, MOST_RESULTS
from features.search.filters import Filters, Outcome


def _day(label: Any) -> forms.DateField:
    return forms.DateField(label=label, required=False, widget=forms.DateInput({"type": "date"}))


def _name(label: Any, suggestions: str) -> forms.CharField:
    widget = forms.TextInput({"list": suggestions, "autocomplete": "off"})
    return forms.CharField(label=label, required=False, max_length=256, widget=widget)


class SearchForm(forms.Form):
    q = forms.CharField(label=_("Search"), required=False, max_length=LONGEST_QUERY)
    limit = forms.IntegerField(required=False, min_value=1, max_value=MOST_RESULTS)
    agent = _name(_("Agent"), "agents")
    project = _name(_("Project"), "projects")
    tool = _name(_("Tool"), "tools")
    since = _day(_("From"))
    until = _day(_("To"))
    failed = forms.TypedChoiceField(
        label=_("Tool errors"),
        required=False,
        choices=[("", _("Any")), ("yes", _("With errors")), ("no", _("Without errors"))],
        coerce=lambda choice: choice == "yes",
        empty_value=None,
    )
    outcome = forms.ChoiceField(
        label=_("Outcome"), required=False, choices=[("", _("Any")), *Outcome.choices]
    )

    def filter_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in ("q", "limit")]

    def is_filtered(self) -> bool:
        return any((field.value() or "").strip() for field in self.filter_fields())

    def arguments(self) -> dict[str, Any]:
        """For ``search``, once the form is valid."""
        given = dict(self.cleaned_data)
        return {
            "query": given.pop("q"),
            "limit": given.pop("limit") or DEFAULT_LIMIT,
            "filters": Filters(errors=given.pop("failed"), **given),
        }
