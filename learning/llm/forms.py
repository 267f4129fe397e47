from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from foundation.conf import Setting
from foundation.errors import InvalidError
from learning.llm import conf, configuration
from learning.llm.command import Command
from learning.llm.endpoint import Endpoint

_ENDPOINT_FIELDS = ("url", "model", "key", "api")
_SETTINGS: dict[str, Setting[Any]] = {
    "daily_tokens": conf.DAILY_TOKENS,
    "context_tokens": conf.CONTEXT,
    "strict": conf.STRICT,
}


class SettingsForm(forms.Form):
    """What the environment sets is left out of the form."""

    url = forms.CharField(
        label=_("URL"),
        max_length=500,
        help_text=_("For example http://localhost:11434/v1 or https://api.anthropic.com."),
    )
    model = forms.CharField(
        label=_("Model"), max_length=200, widget=forms.TextInput({"autocomplete": "off"})
    )
    key = forms.CharField(
        label=_("API key"),
        required=False,
        max_length=4000,
        widget=forms.PasswordInput({"autocomplete": "new-password"}, render_value=True),
        help_text=_("It is stored sealed and never shown again. A local server needs none."),
    )
    api = forms.ChoiceField(
        label=_("API"),
        required=False,
        choices=[
            ("", _("Tell from the URL")),
            ("openai", _("OpenAI-compatible")),
            ("anthropic", "Anthropic"),
            ("ollama", "Ollama"),
        ],
    )
    context_tokens = forms.IntegerField(
        label=_("Context, in tokens"),
        required=False,
        min_value=conf.SMALLEST_CONTEXT,
        max_value=10**8,
        help_text=_("What the model takes at once. Blank: 8,192 if it is local, else 128,000."),
    )
    daily_tokens = forms.IntegerField(
        label=_("Tokens a day"),
        min_value=0,
        max_value=10**12,
        help_text=_("A hard limit. Work that does not fit waits for the next day."),
    )
    strict = forms.BooleanField(
        label=_("Check a small model's notes strictly"),
        required=False,
        help_text=_(
            "Less junk from a model of a few billion parameters, but fewer good notes too."
        ),
    )

    def __init__(self, data: Any = None) -> None:
        row = configuration.saved()
        shown = ("url", "model", "api", "context_tokens", "strict")
        initial = {name: getattr(row, name) for name in shown}
        initial_budget = {"daily_tokens": configuration.daily_tokens()}
        super().__init__(data, initial=initial | initial_budget, auto_id="llm-%s", label_suffix="")
        is_fixed = configuration.model_is_fixed()
        self.endpoint: Endpoint | Command | None = None
        if row.host and not is_fixed:
            self.endpoint = Command(row.host)
        if row.key:
            self.fields["key"].help_text = _("A key is saved. Leave this blank to keep it.")
        for name in _ENDPOINT_FIELDS if is_fixed or row.host else ():
            del self.fields[name]
        for name, setting in _SETTINGS.items():
            if configuration.is_fixed(setting):
                del self.fields[name]

    @property
    def options(self) -> dict[str, object]:
        names = ("context_tokens", "strict")
        return {name: self.cleaned_data[name] for name in names if name in self.fields}

    def clean(self) -> None:
        if "url" in self.fields and not self.errors:
            try:
                typed = Endpoint(*(self.cleaned_data[name] for name in _ENDPOINT_FIELDS))
            except InvalidError as error:
                raise forms.ValidationError(str(error)) from None
            self.endpoint = configuration.with_saved_key(typed)
