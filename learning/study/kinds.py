"""What a kind adds so that a reader's notes can become items of it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

from pydantic import BaseModel

from foundation.people.models import Loop
from learning.review.kinds import KINDS, Kind
from learning.study.answers import Note
from learning.study.checks import Ground


class Studied(ABC):
    """A mixin for a ``Kind``."""

    # The agent's switch that must be on.
    loop: ClassVar[Loop]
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


def gist_of(kind: str, payload: BaseModel) -> str:
    spec = KINDS[kind]
    return spec.gist(payload) if isinstance(spec, Studied) else spec.title(payload)
