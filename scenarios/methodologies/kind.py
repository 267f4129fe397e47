from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from foundation.errors import ConflictError, InvalidError
from foundation.people.models import Person
from foundation.text.compare import Relation, compare
from learning.review import kinds
from learning.review.drafts import Draft, Source
from learning.review.models import Item
from learning.review.states import State
from learning.study.answers import Note
from learning.study.kinds import Studied
from learning.trust import transitions
from scenarios import loops
from scenarios.match_index import Recognised, Texts
from scenarios.methodologies.expressions import MAX_LENGTH, Expression
from scenarios.methodologies.methodology import Methodology


class ExpressionField(forms.CharField):
    def __init__(self, label: Any, help_text: Any) -> None:
        super().__init__(label=label, help_text=help_text, required=False, max_length=MAX_LENGTH)

    def validate(self, value: str) -> None:
        try:
            if value:
                Expression(value)
        except InvalidError as error:
            raise forms.ValidationError(str(error)) from None


class MethodologyForm(forms.Form):
    text = forms.CharField(label=_("Rule"), max_length=1000, widget=forms.Textarea({"rows": 2}))
    domain = forms.CharField(
        label=_("Domain"), help_text=_("Such as trading or testing."), required=False, max_length=64
    )
    condition = ExpressionField(
        _("Condition"), _("When it applies, over the columns of your past cases: rsi > 70")
    )
    prediction = ExpressionField(_("Prediction"), _("What should then be true: next_return < 0"))
    role = forms.CharField(
        label=_("Role"),
        help_text=_("Serve it only to an agent acting in this role. Empty: to any."),
        required=False,
        max_length=64,
    )


@kinds.register
class MethodologyKind(kinds.Kind[Methodology], transitions.Claiming, Recognised, Studied):
    name = "methodology"
    label = _("Methodology")
    plural = _("Methodologies")
    about = _(
        "Rules with a claim that can be checked, such as “a flaky test passes on a rerun”. An "
        "approved rule stays in quarantine until outcomes or a backtest prove it."
    )
    payload = Methodology
    order = 60
    form = MethodologyForm
    card_template = "scenarios/methodology_card.html"
    page_template = "scenarios/methodologies.html"
    procedural = True
    approved_state = State.QUARANTINED
    loop = loops.REFLECTION
    said_once = False
    described = "a rule of thumb that the person claims, which later cases could prove wrong"
    note_fields = {
        "title": "its topic in a word or two",
        "condition": (
            "if the person named its quantities, comparisons such as rsi > 70 and next_return < 0"
        ),
    }

    def text(self, payload: Methodology) -> str:
        return payload.as_text()

    def from_text(self, text: str) -> Methodology:
        return Methodology.from_text(text)

    def from_note(self, note: Note) -> Methodology:
        plain = Methodology(text=note.text, domain=note.title[:64])
        tested = {"condition": note.condition, "prediction": note.prediction}
        try:
            return Methodology.model_validate(plain.model_dump() | tested).checked()
        except InvalidError:
            return plain

    def texts(self, payload: Methodology) -> Texts:
        return Texts(payload.text, (payload.domain,) if payload.domain else ())

    def claim(self, payload: Methodology) -> str:
        """Where there is a prediction, the wording can change without touching what is tested."""
        if not payload.prediction:
            return payload.text.casefold().rstrip(".。")
        parts = (payload.condition, payload.prediction)
        return "\n".join(Expression(part).canonical if part else "" for part in parts)

    def state_after_edit(self, item: Item) -> str:
        """What proved the old claim says nothing about a new one."""
        assert item.approved
        same = self.claim(item.approved.payload) == self.claim(item.head.payload)
        return State.QUARANTINED if item.is_served and not same else super().state_after_edit(item)

    def check_proposal(self, person: Person, draft: Draft) -> None:
        """It offers no ``statement`` to compare, or a rule with no record would supersede a proven
        one that it contradicts. The lint shows those, and this keeps rejected rules away."""
        rule = draft.payload
        if draft.source == Source.HAND or not isinstance(rule, Methodology):
            return
        rejected = Item.objects.filter(person=person, kind=self.name, state=State.REJECTED)
        for old in (item.head.payload for item in rejected.select_related("head")):
            alike = compare(old.text, rule.text) in (Relation.SAME, Relation.PARAPHRASE)
            if alike and old.role == rule.role:
                raise ConflictError(gettext("A reviewer has already rejected this rule."))
