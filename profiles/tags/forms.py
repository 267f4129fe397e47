from collections.abc import Mapping
from functools import partial
from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from foundation.errors import InvalidError
from profiles import dimensions
from profiles.dimensions import LONGEST_VALUE, Dimension


class TagsForm(forms.Form):
    """A field for each dimension, since an operator can replace them."""

    prefix = "tag"

    def __init__(self, data: Mapping[str, Any] | None, own: Mapping[str, str]) -> None:
        super().__init__(data, initial=dict(own), label_suffix="")
        for dimension in dimensions.dimensions().values():
            if field := self.field_for(dimension):
                self.fields[dimension.name] = field

    def field_for(self, dimension: Dimension) -> forms.Field | None:
        if dimension.values:
            choices = [("", gettext("Not set")), *dimension.values.items()]
            return forms.ChoiceField(label=dimension.label, choices=choices, required=False)
        return forms.CharField(
            label=dimension.label,
            max_length=LONGEST_VALUE,
            required=False,
            validators=[partial(_validate, dimension.name)],
        )


class QuestionsForm(TagsForm):
    def field_for(self, dimension: Dimension) -> forms.Field | None:
        field = super().field_for(dimension)
        if field is None or not dimension.question:
            return None
        field.label = dimension.question
        return field


class SeedForm(forms.Form):
    """Each answer becomes a fact, under its field's name."""

    name = forms.CharField(label=_("What should agents call you?"), max_length=80, required=False)
    occupation = forms.CharField(label=_("What do you do?"), max_length=200, required=False)


def _validate(name: str, value: str) -> None:
    try:
        dimensions.check(name, value)
    except InvalidError as error:
        raise forms.ValidationError(str(error)) from None
