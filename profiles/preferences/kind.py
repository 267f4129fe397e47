from collections.abc import Mapping, Sequence
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from learning.review import kinds
from learning.review.models import Item
from learning.study.answers import Note
from learning.study.checks import Ground
from learning.study.kinds import Studied
from profiles import loops
from profiles.preferences.forms import PreferenceForm
from profiles.preferences.values import TYPE_LABELS, Preference
from profiles.statements.candidates import preference_type
from profiles.strict.checks import strictly


@kinds.register
class PreferenceKind(kinds.Kind[Preference], Studied):
    name = "preference"
    label = _("Preference")
    plural = _("Preferences")
    about = _(
        "How you want an agent to behave: hard constraints, style and habits. They come from "
        "what you tell agents, such as “from now on use pnpm”, or you can add one."
    )
    payload = Preference
    order = 20
    page_template = "preferences/overview.html"
    form = PreferenceForm
    facets = TYPE_LABELS
    quotes_person = True
    loop = loops.PROFILE
    is_rule = True
    described = "how the person wants the agent to work"
    digest_heading = "Preferences"

    def text(self, payload: Preference) -> str:
        return payload.text

    def from_text(self, text: str) -> Preference:
        return Preference(text=text, type=preference_type(text.strip()))

    def from_note(self, note: Note) -> Preference:
        # Never "standing": that can activate a preference unseen, and a model worded this one.
        return self.parse(note.text)

    def strictly(self, note: Note, grounds: Sequence[Ground]) -> tuple[Note, Sequence[Ground]]:
        return strictly(note, grounds)

    def edited(self, payload: Preference, text: str) -> Preference:
        return Preference.model_validate({**dict(payload), "text": text})

    def facet(self, payload: Preference) -> str:
        return payload.type.value

    def statement(self, payload: Preference) -> str:
        return payload.text

    def make_form(self, data: Mapping[str, Any] | None, item: Item | None) -> forms.Form:
        return PreferenceForm(data, item)

    def from_form(self, cleaned: dict[str, Any], previous: Preference | None) -> Preference:
        preference: Preference = cleaned["preference"]
        return preference.model_copy(update={"standing": bool(previous and previous.standing)})
