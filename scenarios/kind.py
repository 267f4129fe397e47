from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from learning.review import kinds
from learning.study.answers import Note
from learning.study.kinds import STEPS, Studied
from learning.trust.relevance import Applicable
from scenarios import loops
from scenarios.match_index import Recognised, Texts
from scenarios.scenario import Scenario, slug


def _lines(label: Any, help_text: Any) -> forms.CharField:
    widget = forms.Textarea({"rows": 4})
    return forms.CharField(label=label, help_text=help_text, required=False, widget=widget)


class ScenarioForm(forms.Form):
    description = forms.CharField(label=_("What is asked for"), max_length=300)
    playbook = _lines(_("Playbook"), _("The steps that an agent should take, one on each line."))
    examples = _lines(
        _("Example requests"), _("One on each line. Five or more make matching reliable.")
    )
    keywords = forms.CharField(
        label=_("Keywords"), help_text=_("Separated by commas."), required=False
    )
    skills = forms.CharField(
        label=_("Suggested skills"), help_text=_("Names, separated by commas."), required=False
    )
    id = forms.CharField(
        label=_("Id"),
        help_text=_("Its name in YAML files and preferences. Empty: made from the first field."),
        required=False,
        max_length=64,
    )


@kinds.register
class ScenarioKind(kinds.Kind[Scenario], Recognised, Studied, Applicable):
    name = "scenario"
    label = _("Scenario")
    plural = _("Scenarios")
    about = _(
        "Requests that keep coming, each with a playbook that an agent gets when one arrives. "
        "Signoff proposes one after five like requests in three conversations."
    )
    payload = Scenario
    order = 50
    form = ScenarioForm
    card_template = "scenarios/card.html"
    page_template = "scenarios/page.html"
    quotes_person = True
    procedural = True
    can_trial = True
    loop = loops.SCENARIOS
    said_once = False
    described = (
        "a kind of request that a customer-facing agent keeps getting, with the steps that serve it"
    )
    note_fields = {"steps": STEPS}

    def applied(self, payload: Scenario, signs: set[str]) -> bool:
        """It is served only for a request that it matches."""
        return True

    def text(self, payload: Scenario) -> str:
        return payload.as_text()

    def from_text(self, text: str) -> Scenario:
        return Scenario.from_text(text)

    def from_note(self, note: Note) -> Scenario:
        if not note.steps:
            return self.parse(note.text)
        # No examples: a quote in the text would outlive the erasure of its conversation.
        name = slug(note.title) if note.title else ""
        return Scenario(id=name, description=note.text, playbook=note.steps)

    def edited(self, payload: Scenario, text: str) -> Scenario:
        return Scenario.from_text(text, payload)

    def identity(self, payload: Scenario) -> str:
        return f"{payload.id}\n{super().identity(payload)}"

    def texts(self, payload: Scenario) -> Texts:
        return Texts(payload.description, tuple(payload.keywords), tuple(payload.examples))

    def form_initial(self, payload: Scenario) -> dict[str, Any]:
        lines = {name: "\n".join(getattr(payload, name)) for name in ("playbook", "examples")}
        words = {name: ", ".join(getattr(payload, name)) for name in ("keywords", "skills")}
        return payload.model_dump() | lines | words
