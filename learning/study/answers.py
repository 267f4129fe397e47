"""The shape of a reader's answer, and how it is read."""

from dataclasses import dataclass
from typing import Any, Literal

from django.utils.translation import gettext as _
from pydantic import BaseModel, model_validator

from foundation.errors import InvalidError
from foundation.safety.secrets import mask
from learning.review.kinds import plain_errors

INSTRUCTIONS = "instructions"
MOST_NOTES = 200


class Note(BaseModel):
    # The quotes come first, so that a model writes the rest with them in view.
    quotes: list[str]
    kind: str
    text: str
    scope: Literal["project", "everywhere"] = "project"
    stated: bool = False
    title: str = ""
    steps: list[str] = []
    condition: str = ""
    prediction: str = ""
    breach: str = ""
    known: str = ""
    change: Literal["none", "replaces", "retires"] = "none"

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {name: value for name, value in given.items() if value not in (None, "")}

    @property
    def wording(self) -> str:
        """All of it that an agent could come to read."""
        return "\n".join([self.text, *self.steps, self.title, self.condition, self.prediction])


class Answer(BaseModel):
    notes: list[Note]


@dataclass(frozen=True)
class Dropped:
    text: str
    reason: str


def read(answer: object) -> tuple[list[Note], list[Dropped]]:
    """One malformed note does not cost the others."""
    given = answer.get("notes") if isinstance(answer, dict) else None
    if not isinstance(given, list):
        raise InvalidError(_('An answer is a JSON object with a list of notes: {"notes": []}.'))
    if len(given) > MOST_NOTES:
        raise InvalidError(_("An answer has at most %d notes.") % MOST_NOTES)
    notes, malformed = [], []
    for entry in given:
        try:
            with plain_errors():
                notes.append(Note.model_validate(entry))
        except InvalidError as error:
            text = entry.get("text") if isinstance(entry, dict) else entry
            malformed.append(Dropped(mask(str(text or "")), str(error)))
    return notes, malformed
