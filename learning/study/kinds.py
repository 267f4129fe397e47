"""What a kind adds so that a reader's notes can become items of it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from pydantic import BaseModel

from learning.review.kinds import KINDS, Kind
from learning.study.answers import Note
from learning.study.checks import Ground

STEPS = "the steps in order, each one sentence"


class Studied(ABC):
    """A mixin for a ``Kind``."""

    # For the reader's prompt: what it is, and what it needs in a note's optional fields.
    described: ClassVar[str]
    note_fields: ClassVar[Mapping[str, str]] = {}
    # It is a claim that one word changes: two that sound alike are not joined, and a name in it
    # must have been said.
    literal: ClassVar[bool] = False
    # It is what a repeated request becomes.
    is_rule: ClassVar[bool] = False
    # Once it is served, nobody should have to say it again.
    said_once: ClassVar[bool] = True

    @abstractmethod
    def from_note(self, note: Note) -> BaseModel:
        """Raises ``InvalidError`` or ``ValidationError``, which drops the note with that cause."""

    def gist(self, payload: Any) -> str:
        """What it says, in a sentence or two that can be compared with another kind's."""
        assert isinstance(self, Kind)
        return self.statement(payload) or self.title(payload)

    def is_asked_for(self, typed: str) -> bool:
        """The person asks to keep the work as one of these, so the reader has to see all of it."""
        return False

    def bare_commands(self, payload: Any) -> Sequence[str]:
        """Its commands, if rules worded it and it says nothing but to run them."""
        return ()

    def strictly(self, note: Note, grounds: Sequence[Ground]) -> tuple[Note, Sequence[Ground]]:
        """For a small model: what is left of the note where its judgement is not trusted.

        Raises ``InvalidError`` if nothing is.
        """
        return note, grounds


def studied_kinds() -> list[str]:
    return [name for name, kind in KINDS.items() if isinstance(kind, Studied)]


def is_asked_for(typed: str) -> bool:
    return any(kind.is_asked_for(typed) for kind in KINDS.values() if isinstance(kind, Studied))


def gist_of(kind: str, payload: BaseModel) -> str:
    spec = KINDS[kind]
    return spec.gist(payload) if isinstance(spec, Studied) else spec.title(payload)
