import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from foundation.errors import InvalidError
from foundation.text.memory_entries import Subject
from learning.review import kinds
from learning.study.answers import Note
from learning.study.checks import code_in
from learning.study.kinds import Studied
from skills import loops
from skills.signals.patterns import LessonType
from skills.signals.signal import Topic

KIND = "lesson"
_LONGEST = 2000
_WRONG, _WORKED = "What went wrong:", "What worked instead:"
_PARTS = re.compile(rf"(.*?)(?:\s*{_WRONG}(.*?))?(?:\s*{_WORKED}(.*))?", re.DOTALL)

TYPE_LABELS = {
    LessonType.ERROR_AVOIDANCE.value: _("Error avoidance"),
    LessonType.TOOL_PREFERENCE.value: _("Tool preference"),
    LessonType.GUIDANCE.value: _("Guidance"),
    LessonType.WISH.value: _("Wish"),
}


class LessonPayload(BaseModel):
    """``pattern`` is the key that it was learned under, and ``advice`` the keys of what it says.

    ``negative`` marks a claim that something does not work. ``role`` is set by a reflection.
    """

    model_config = ConfigDict(frozen=True, str_strip_whitespace=True)

    type: LessonType = LessonType.GUIDANCE
    lesson: str = Field(min_length=1, max_length=_LONGEST)
    problem: str = Field(default="", max_length=_LONGEST)
    fix: str = Field(default="", max_length=_LONGEST)
    role: str = Field(default="", max_length=100)
    pattern: tuple[str, ...] = ()
    advice: tuple[str, ...] = ()
    negative: bool = False

    @property
    def parts(self) -> list[tuple[object, list[str]]]:
        """For the card: each label with its text, in pieces of which every second is code."""
        fields = [
            (_("Role"), self.role),
            (_("What went wrong"), self.problem),
            (_("What worked instead"), self.fix),
            (_("Lesson"), self.lesson),
        ]
        return [(label, re.split(r"`([^`]+)`", text)) for label, text in fields if text]


class LessonForm(forms.Form):
    type = forms.ChoiceField(label=_("Type"), choices=TYPE_LABELS.items(), initial="guidance")
    lesson = forms.CharField(label=_("Lesson"), widget=forms.Textarea({"rows": 2}))
    problem = forms.CharField(
        label=_("What went wrong"), required=False, widget=forms.Textarea({"rows": 2})
    )
    fix = forms.CharField(
        label=_("What worked instead"), required=False, widget=forms.Textarea({"rows": 2})
    )


@kinds.register
class LessonKind(kinds.Kind[LessonPayload], Studied):
    name = KIND
    label = _("Lesson")
    plural = _("Lessons")
    about = _(
        "What an agent should do differently. Lessons come from errors that it got past more than "
        "once, from your corrections, and from approaches that keep working."
    )
    payload = LessonPayload
    order = 40
    card_template = "lessons/card.html"
    form = LessonForm
    facets = TYPE_LABELS
    procedural = True
    ages = True
    loop = loops.LESSONS
    described = "how to avoid or cure an error"
    digest_heading = "Lessons"

    def text(self, payload: LessonPayload) -> str:
        parts = [
            f"As {payload.role}:" if payload.role else "",
            payload.lesson,
            f"{_WRONG} {payload.problem}" if payload.problem else "",
            f"{_WORKED} {payload.fix}" if payload.fix else "",
        ]
        return " ".join(filter(None, parts))

    def title(self, payload: LessonPayload) -> str:
        title = payload.lesson.partition("\n")[0]
        if error := re.search(r"“.*”", payload.problem):
            title = title.replace("this error", error[0]).replace("this way", f"with {error[0]}")
        return title.replace("`", "")

    def from_text(self, text: str) -> LessonPayload:
        match = _PARTS.fullmatch(text[: 3 * _LONGEST + 100])
        lesson, problem, fix = match.groups("") if match else (text, "", "")
        kind = LessonType.ERROR_AVOIDANCE if problem else LessonType.GUIDANCE
        return LessonPayload(type=kind, lesson=lesson, problem=problem, fix=fix)

    def from_note(self, note: Note) -> LessonPayload:
        return LessonPayload(lesson=" ".join(" ".join([note.text, *note.steps]).split()))

    def from_memory(self, text: str, subject: Subject) -> LessonPayload | None:
        with suppress(InvalidError, ValidationError):
            if subject is Subject.WISH:
                return LessonPayload(type=LessonType.WISH, lesson=text)
            if subject is Subject.EXPERIENCE:
                return self.parse(text)
        return None

    def gist(self, payload: LessonPayload) -> str:
        return payload.lesson

    def bare_commands(self, payload: LessonPayload) -> Sequence[str]:
        return code_in(payload.lesson)[:1] if payload.pattern[:1] == (Topic.APPROACH,) else ()

    def edited(self, payload: LessonPayload, text: str) -> LessonPayload:
        new = self.from_text(text.removeprefix(f"As {payload.role}:"))
        return payload.model_copy(update=new.model_dump(include={"lesson", "problem", "fix"}))

    def form_initial(self, payload: LessonPayload) -> dict[str, Any]:
        return payload.model_dump(mode="json", include=set(LessonForm.base_fields))

    def facet(self, payload: LessonPayload) -> str:
        return payload.type.value

    def identity(self, payload: LessonPayload) -> str:
        return "\n".join(payload.pattern) or super().identity(payload)

    def statement(self, payload: LessonPayload) -> str | None:
        """Lessons that are worded by rule differ in a name or two, and are told apart by key."""
        in_own_words = not payload.pattern or payload.pattern[0] == Topic.CORRECTION
        return payload.lesson if in_own_words and not payload.role else None

    def is_portable(self, payload: LessonPayload) -> bool:
        """A cure names its error, so it applies only where that is met."""
        return payload.type is LessonType.ERROR_AVOIDANCE

    def reaches_agents(self, payload: LessonPayload) -> bool:
        return payload.type is not LessonType.WISH
