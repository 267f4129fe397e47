from collections.abc import Mapping
from typing import Any

from django import forms
from django.db.models import Q
from django.utils.text import Truncator
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from foundation.errors import InvalidError
from learning.review.kinds import KINDS, plain_errors
from learning.review.models import Item, Scope
from learning.review.states import ENDED
from profiles import dimensions
from profiles.preferences.values import TYPE_LABELS, Preference, Target, TargetKind
from profiles.statements.candidates import preference_type
from profiles.statements.values import VALUE_LENGTH, PreferenceType

Choices = list[tuple[str, str]]


class PreferenceForm(forms.Form):
    """Cleans to a whole ``preference``. A target is chosen as ``kind:name:value``."""

    text = forms.CharField(
        label=_("Preference"), max_length=VALUE_LENGTH, widget=forms.Textarea({"rows": 2})
    )
    type = forms.ChoiceField(
        label=_("Type"), choices=[("", _("Guess")), *TYPE_LABELS.items()], required=False
    )
    target = forms.ChoiceField(
        label=_("Target"),
        required=False,
        help_text=_(
            "A hard constraint can set a tag. A behavioural preference can favour a scenario, a "
            "methodology or a skill."
        ),
    )
    value = forms.CharField(
        label=_("The tag's value"),
        required=False,
        help_text=_("Only for a tag that takes your own words, such as the language."),
    )

    def __init__(self, data: Mapping[str, Any] | None, item: Item | None) -> None:
        payload = item.head.payload if item else None
        super().__init__(data, initial=_initial(payload) if payload else None)
        groups = [("", gettext("None")), (gettext("Set a tag"), _tags())]
        self.fields["target"].choices = groups + (_favourites(item) if item else [])  # type: ignore[attr-defined]

    def clean(self) -> dict[str, Any]:
        cleaned = self.cleaned_data
        if self.errors:
            return cleaned
        try:
            with plain_errors():
                target = _target(cleaned["target"], cleaned["value"])
                chosen = cleaned["type"] or _guessed_type(cleaned["text"], target)
                preference = Preference(text=cleaned["text"], type=chosen, target=target)
        except InvalidError as error:
            raise forms.ValidationError({"target": str(error)}) from None
        return {**cleaned, "preference": preference}


def _initial(payload: Preference) -> dict[str, str]:
    initial = {"text": payload.text, "type": payload.type.value}
    if (target := payload.target) is None:
        return initial
    dimension = dimensions.dimensions().get(target.name)
    if dimension and not dimension.values:
        return {**initial, "target": f"tag:{target.name}:", "value": target.value}
    return {**initial, "target": f"{target.kind}:{target.name}:{target.value}"}


def _guessed_type(text: str, target: Target | None) -> PreferenceType:
    if target is None:
        return preference_type(text)
    is_tag = target.kind is TargetKind.TAG
    return PreferenceType.HARD_CONSTRAINT if is_tag else PreferenceType.BEHAVIORAL


def _target(choice: str, own_words: str) -> Target | None:
    if not choice:
        return None
    kind, name, value = choice.split(":")
    if kind == TargetKind.TAG:
        value = value or own_words
        dimensions.check(name, value)
    return Target(kind=TargetKind(kind), name=name, value=value)


def _tags() -> Choices:
    return [
        (f"tag:{name}:{value}", f"{dimension.label}: {label}")
        for name, dimension in dimensions.dimensions().items()
        for value, label in (dimension.values or {"": "…"}).items()
    ]


def _favourites(item: Item) -> list[tuple[str, Choices]]:
    """Whatever has been approved that can meet this preference in one request."""
    agent_id = item.scope_agent_id or item.agent_id
    approved = Item.objects.exclude(approved=None).exclude(state__in=ENDED)
    if item.project_id:
        items = approved.reaching(item.person, Scope(agent_id, item.project_id))
    else:
        items = approved.filter(person=item.person_id) | approved.reaching(None, Scope(agent_id))
    if agent_id:
        # That agent's reviewer opens this form, and has no share in another agent's own items.
        items = items.filter(Q(scope_agent=None) | Q(scope_agent=agent_id))
    groups: dict[str, Choices] = {}
    for other in items.filter(kind__in=list(TargetKind)).select_related("approved"):
        assert other.approved is not None
        choice = f"{other.kind}:{other.pk}:", Truncator(other.approved.title).chars(80)
        groups.setdefault(str(KINDS[other.kind].plural), []).append(choice)
    return [(label, sorted(groups[label], key=lambda pair: pair[1])) for label in sorted(groups)]
