from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from django import forms
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from pydantic import BaseModel, ConfigDict, Field

from conversations.calls import details
from conversations.transcript import Turn
from foundation.errors import ConflictError, InvalidError
from foundation.people.models import Person
from foundation.safety.findings import Category, Finding
from foundation.safety.scan import scan
from foundation.text.memory_entries import Subject
from learning.review import kinds
from learning.review.drafts import Draft, Source
from learning.review.models import Item
from learning.review.states import SERVED, State
from learning.study.answers import Note
from learning.study.checks import code_in
from learning.study.kinds import STEPS, Studied
from learning.trust.relevance import Applicable, ran
from skills import conf, document, loops
from skills.keep_requests import asks_to_keep
from skills.library.names import from_words
from skills.library.preview import preview
from skills.mining.skill_loads import loads

KIND = "skill"
_LOADED = "it was loaded"
SYNTHESIZED, WRITTEN = "synthesized", "written"
LARGEST_SOURCE = 1_000_000


class Skill(BaseModel):
    """``source`` is the whole ``SKILL.md``. ``steps`` names what it was synthesized from."""

    model_config = ConfigDict(frozen=True)

    source: str = Field(max_length=LARGEST_SOURCE)
    synthesized: bool = False
    steps: tuple[str, ...] = ()

    @cached_property
    def parsed(self) -> document.Document:
        """A file that was damaged by hand must still be shown, so that it can be repaired."""
        try:
            return document.parse(self.source)
        except InvalidError:
            return document.Document(document.slug(self.source[:40]), "", self.source, {})

    @property
    def name(self) -> str:
        """Safe as a folder's name, whatever the file says."""
        return document.slug(self.parsed.name)

    @property
    def description(self) -> str:
        return self.parsed.description

    @property
    def preview(self) -> str:
        return preview(self.parsed.body)

    @property
    def size(self) -> int:
        return len(self.source.encode(errors="replace"))


class SkillForm(forms.Form):
    text = forms.CharField(
        label="SKILL.md",
        help_text=gettext_lazy("A whole SKILL.md, or the steps in plain words."),
        widget=forms.Textarea({"rows": 12, "class": "mono", "spellcheck": "false"}),
        strip=False,
    )


class NewSkillForm(SkillForm):
    name = forms.CharField(
        label=gettext_lazy("Name"),
        help_text=gettext_lazy("For plain steps. Left empty, it is made from them."),
        max_length=document.MAX_NAME,
        required=False,
    )
    description = forms.CharField(
        label=gettext_lazy("When to use it"),
        help_text=gettext_lazy("An agent decides by this whether to load the skill."),
        required=False,
    )


@kinds.register
class SkillKind(kinds.Kind[Skill], Studied, Applicable):
    name = KIND
    label = gettext_lazy("Skill")
    plural = gettext_lazy("Skills")
    about = gettext_lazy(
        "Routines and ways of working that an agent can load and follow. One is proposed when you "
        "keep walking an agent through the same thing, or say “save this as a skill”."
    )
    payload = Skill
    order = 30
    card_template = "skills/card.html"
    form = SkillForm
    facets = {SYNTHESIZED: gettext_lazy("Synthesized"), WRITTEN: gettext_lazy("Written")}
    procedural = True
    ages = True
    loop = loops.SKILLS
    use_shows_in_turns = True
    is_document = True
    described = "a routine or way of working, with steps"
    note_fields = {"title": "a name of two to five words", "steps": STEPS}

    def text(self, payload: Skill) -> str:
        return payload.source

    def title(self, payload: Skill) -> str:
        return payload.name

    def facet(self, payload: Skill) -> str:
        return SYNTHESIZED if payload.synthesized else WRITTEN

    def identity(self, payload: Skill) -> str:
        return document.digest(payload.source)

    def from_text(self, text: str) -> Skill:
        if not document.has_front_matter(text):
            return Skill(source=from_words(text))
        parsed = document.parse(text)
        document.check_name(parsed.name)
        return Skill(source=text, synthesized=parsed.synthesized)

    def from_note(self, note: Note) -> Skill:
        if document.has_front_matter(note.text):
            written = document.parse(note.text)
            name, description, body = written.name, written.description, written.body
        else:
            name = note.title or document.parse(from_words(note.text)).name
            steps = [f"{n}. {details.one_line(step)}" for n, step in enumerate(note.steps, 1)]
            description = note.text
            body = "\n".join([note.text.strip(), *(["", "## Steps", "", *steps] if steps else [])])
        return Skill(source=document.build(name, description, body), synthesized=True)

    def gist(self, payload: Skill) -> str:
        return payload.description or payload.name

    def bare_commands(self, payload: Skill) -> Sequence[str]:
        # `test:ci` is one more form of a `test` that the agent is told of.
        return [step.partition(":")[0] for step in payload.steps]

    def signs(self, payload: Skill, turns: Sequence[Turn]) -> set[str]:
        is_loaded = any(load.name == payload.name for load in loads(turns))
        return {_LOADED} if is_loaded else ran(_commands(payload), turns)

    def applied(self, payload: Skill, signs: set[str]) -> bool:
        """It was loaded, or most of its commands were run."""
        return _LOADED in signs or 2 * len(signs) > len(_commands(payload))

    def is_asked_for(self, typed: str) -> bool:
        return asks_to_keep(typed)

    def from_memory(self, text: str, subject: Subject) -> Skill | None:
        """A skill that is installed already is taken as it is, whatever rules it breaks."""
        return Skill(source=text) if subject is Subject.PROCEDURE else None

    def edited(self, payload: Skill, text: str) -> Skill:
        if not document.has_front_matter(text):
            front = payload.source.removesuffix(payload.parsed.body)
            text = f"{front}\n{text.strip()}\n"
        if (name := document.parse(text).name) != payload.parsed.name:
            document.check_name(name)
        return Skill(source=text, synthesized=payload.synthesized, steps=payload.steps)

    def form_initial(self, payload: Skill) -> dict[str, str]:
        return {"text": payload.source}

    def make_form(self, data: Mapping[str, Any] | None, item: Item | None) -> forms.Form:
        return super().make_form(data, item) if item else NewSkillForm(data)

    def from_form(self, cleaned: dict[str, str], previous: Skill | None) -> Skill:
        text = cleaned["text"].replace("\r\n", "\n")
        given = {name: cleaned[name] for name in ("name", "description") if cleaned.get(name)}
        if not given:
            return self.parse(text, previous)
        if document.has_front_matter(text):
            raise InvalidError(
                _("A whole SKILL.md has its own name and description. Leave those fields empty.")
            )
        if len(given.get("description", "")) > (most := conf.MAX_DESCRIPTION()):
            raise InvalidError(_("Say when to use it in %d characters or fewer.") % most)
        return Skill(source=from_words(text, **given))

    def findings(self, payload: Skill) -> list[Finding]:
        found = scan(payload.source, skill=True)
        if payload.synthesized:
            try:
                document.check_synthesized(payload.source)
            except InvalidError as error:
                found = [*found, Finding(Category.EMBEDDED, str(error).rstrip("."), True, 0, 0)]
        return found

    def check_proposal(self, person: Person, draft: Draft) -> None:
        synthesized = isinstance(draft.payload, Skill) and draft.payload.synthesized
        if (synthesized and draft.source != Source.MEMORY) or draft.source == Source.AGENT:
            _check_room(_counted(person.pk))

    def check_serving(self, item: Item) -> None:
        if item.facet == SYNTHESIZED and item.source != Source.MEMORY:
            counted = _counted(item.person_id)
            if not counted.filter(pk=item.pk).exists():
                _check_room(counted)


def _counted(person_id: str) -> QuerySet[Item]:
    """What an agent wrote counts as synthesized. What a memory audit found was there before."""
    return Item.objects.filter(
        Q(facet=SYNTHESIZED) | Q(source=Source.AGENT),
        person=person_id,
        kind=KIND,
        state__in=(State.PENDING, *SERVED),
    ).exclude(source=Source.MEMORY)


def _check_room(counted: QuerySet[Item]) -> None:
    if counted.count() >= conf.MAX_SKILLS():
        raise ConflictError(
            _(
                "There are already %(limit)d pending and active synthesized skills, the limit. "
                "Reject or retire one, or raise %(setting)s."
            )
            % {"limit": conf.MAX_SKILLS(), "setting": conf.MAX_SKILLS.variable}
        )


def _commands(skill: Skill) -> set[str]:
    lines = (line.strip() for code in code_in(skill.parsed.body) for line in code.split("\n"))
    return set(skill.steps) or {line for line in lines if " " in line}
