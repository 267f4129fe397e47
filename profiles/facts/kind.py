from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from django import forms
from django.db.models import Count
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from foundation.errors import ConflictError, InvalidError
from foundation.safety.findings import Finding
from foundation.safety.scan import scan
from foundation.text.attributes import attribute_of
from foundation.text.memory_entries import Subject
from learning.review import kinds
from learning.review.models import Item
from learning.review.states import ENDED
from learning.study.answers import Note
from learning.study.checks import Ground
from learning.study.kinds import Studied
from profiles import loops
from profiles.facts import conf
from profiles.facts.payload import GENERAL_KEY, Fact, fact_from, under_key
from profiles.statements.values import KEY_LENGTH, VALUE_LENGTH, Category, Source
from profiles.strict.checks import strictly

AGENT_CONFIDENCE = 0.5

CATEGORIES = {
    Category.CONTEXT.value: _("Context"),
    Category.PREFERENCE.value: _("Likes and dislikes"),
    Category.EXPERTISE.value: _("Expertise"),
    Category.STYLE.value: _("Style"),
}


class FactForm(forms.Form):
    value = forms.CharField(
        label=_("Fact"),
        help_text=_("As an agent should read it: “Lives in Lisbon”."),
        max_length=VALUE_LENGTH,
    )
    key = forms.CharField(
        label=_("Key"),
        help_text=_("What it is about: “location”. Left empty, it is guessed."),
        max_length=KEY_LENGTH,
        required=False,
    )
    category = forms.ChoiceField(
        label=_("Category"), choices=[("", _("Guess")), *CATEGORIES.items()], required=False
    )


@kinds.register
class FactKind(kinds.Kind[Fact], Studied):
    name = "fact"
    label = _("Fact")
    plural = _("Facts")
    about = _(
        "What is true of you or of a project, such as where you live or where work is tracked."
    )
    payload = Fact
    order = 10
    card_template = "facts/card.html"
    page_template = "facts/overview.html"
    form = FactForm
    facets = CATEGORIES
    quotes_person = True
    loop = loops.PROFILE
    literal = True
    described = "true of the person, project or machine"
    note_fields = {"title": "its topic in a word or two"}
    digest_heading = "Preferences"
    is_background = True

    def text(self, payload: Fact) -> str:
        return payload.text

    def statement(self, payload: Fact) -> str:
        return payload.text

    def facet(self, payload: Fact) -> str:
        return payload.category

    def from_text(self, text: str) -> Fact:
        if (length := len(" ".join(text.split()))) > VALUE_LENGTH:
            raise InvalidError(
                gettext(
                    "A fact has at most %(most)d characters, and this has %(length)d. "
                    "Shorten it, or split it into several."
                )
                % {"most": VALUE_LENGTH, "length": length}
            )
        return fact_from(text)

    def from_note(self, note: Note) -> Fact:
        fact = self.parse(note.text)
        key = "_".join(note.title.lower().split())[:KEY_LENGTH]
        source = Source.EXPLICIT if note.stated else Source.INFERRED
        named = {"key": key} if key and fact.key == GENERAL_KEY else {}
        return fact.model_copy(update={**named, "source": source})

    def from_memory(self, text: str, subject: Subject) -> Fact | None:
        with suppress(InvalidError):
            return self.parse(text) if subject is Subject.PERSON else None
        return None

    def strictly(self, note: Note, grounds: Sequence[Ground]) -> tuple[Note, Sequence[Ground]]:
        return strictly(note, grounds)

    def edited(self, payload: Fact, text: str) -> Fact:
        fresh = self.from_text(text)
        if fresh.text == payload.text:
            return payload
        names_its_key = fresh.labelled or attribute_of(fresh.text)
        kept = {} if names_its_key else {"category": payload.category, "key": payload.key}
        return fresh.model_copy(update={**kept, "source": Source.CORRECTED})

    def form_initial(self, payload: Fact) -> dict[str, Any]:
        return {"value": payload.text, "key": payload.key, "category": payload.category}

    def from_form(self, cleaned: dict[str, Any], previous: Fact | None) -> Fact:
        text, key = " ".join(cleaned["value"].split()), cleaned["key"]
        guess = fact_from(text)
        category = Category(cleaned["category"] or guess.category)
        if previous and text == previous.text:
            return previous.model_copy(update={"category": category, "key": key or guess.key})
        fact = under_key(guess, key, previous) if key else guess
        source = Source.CORRECTED if previous else fact.source
        return fact.model_copy(update={"category": category, "source": source})

    def findings(self, payload: Fact) -> list[Finding]:
        found = scan(payload.text)
        if not payload.labelled:
            # The key is not in the text, so what is found in it has no place there.
            found += [Finding(f.category, f.label, f.blocking, 0, 0) for f in scan(payload.key)]
        return found

    def proposed_by_agent(self, payload: Fact) -> Fact:
        return payload.model_copy(
            update={"source": Source.INFERRED, "confidence": AGENT_CONFIDENCE}
        )

    def caution(self, item: Item) -> str:
        if item.head.payload.source is not Source.INFERRED:
            return ""
        replaced = item.replaces.exclude(state__in=ENDED).select_related("head")
        if all(getattr(old.head.payload, "source", None) is Source.INFERRED for old in replaced):
            return ""
        return gettext("It is only inferred, and would replace something that was said outright.")

    def check_serving(self, item: Item) -> None:
        limit = conf.FACT_LIMIT()
        if most_served(item.person_id, item.scope_agent_id, apart_from=item.pk) >= limit:
            raise ConflictError(
                gettext(
                    "The limit of %(limit)d active facts for one person and agent is reached. "
                    "Retire or erase one on the Facts page, then approve this one."
                )
                % {"limit": limit}
            )


def most_served(person_id: str, agent_id: str | None = None, *, apart_from: str = "") -> int:
    """How many facts reach this agent or, with none named, the agent that gets the most."""
    facts = Item.objects.served().filter(person=person_id, kind=FactKind.name)
    rows = facts.exclude(pk=apart_from).values_list("scope_agent").annotate(Count("pk"))
    counts: dict[str | None, int] = dict(rows)
    to_all = counts.pop(None, 0)
    return to_all + (counts.get(agent_id, 0) if agent_id else max(counts.values(), default=0))
