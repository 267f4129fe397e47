from collections.abc import Mapping
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from foundation.ids import ID_LENGTH, new_id
from foundation.people.agents import LONGEST_NAME
from foundation.people.directory import LONGEST_IDENTIFIER
from foundation.tokens.actions import LONGEST_LABEL


class _Form(forms.Form):
    # The id of the token that this form makes, so that sending it again makes no second one.
    once = forms.RegexField(
        rf"\A[a-z0-9]{{{ID_LENGTH}}}\Z", required=False, initial=new_id, widget=forms.HiddenInput
    )

    def __init__(self, data: Mapping[str, Any] | None = None) -> None:
        super().__init__(data, label_suffix="")
        self.fields["once"].widget.attrs["id"] = f"once-{type(self).__name__}"


class UserTokenForm(_Form):
    label = forms.CharField(label=_("What it is for"), max_length=LONGEST_LABEL, required=False)


class AgentTokenForm(_Form):
    agent = forms.CharField(
        label=_("Agent"),
        max_length=LONGEST_NAME,
        help_text=_("A new name adds an agent."),
        widget=forms.TextInput({"list": "agent-names"}),
    )
    bound_to = forms.CharField(
        label=_("Only for this person"),
        max_length=LONGEST_IDENTIFIER,
        required=False,
        help_text=_("Leave it empty for an agent that serves many people."),
    )
    search = forms.BooleanField(label=_("Let it search past conversations"), required=False)
    study = forms.BooleanField(label=_("Let it study past conversations"), required=False)
    learn = forms.BooleanField(label=_("Learn from this agent's conversations"), required=False)
