"""Whether an item had a part in a conversation. One that was only at hand gets no outcome."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

from conversations.calls.steps import steps_of
from conversations.transcript import Origin, Turn
from conversations.turn_text import text_of
from foundation.text.terms import terms
from learning.review.models import Item
from learning.study.checks import code_in

# Of a text with more terms than this, one in common is chance.
_SHORT = 5
_CALL_CHARS = 300
_RAN = "a command of it was run"


class Applicable(ABC):
    """For a kind that knows better than its words do when it has applied."""

    def signs(self, payload: Any, turns: Sequence[Turn]) -> set[str]:
        """What these turns show of it, in its own words. Those of later turns are added."""
        return set()

    @abstractmethod
    def applied(self, payload: Any, signs: set[str]) -> bool: ...


def signs(item: Item, turns: Sequence[Turn]) -> set[str]:
    """``turns`` are some of those from where the agent had it."""
    if isinstance(item.spec, Applicable):
        return item.spec.signs(item.current.payload, turns)
    asked_or_done = " ".join(
        text_of(turn)[: _CALL_CHARS if turn.call else None]
        for turn in turns
        if turn.call or turn.origin is Origin.TYPED
    )
    shared = _terms_of(item).intersection(terms(asked_or_done))
    return shared | {_RAN} if ran(code_in(item.current.text), turns) else shared


def applied(item: Item, signs: set[str]) -> bool:
    if isinstance(item.spec, Applicable):
        return item.spec.applied(item.current.payload, signs)
    return _RAN in signs or len(signs) > (len(_terms_of(item)) > _SHORT)


def _terms_of(item: Item) -> set[str]:
    return set(terms(item.spec.statement(item.current.payload) or item.current.text))


def ran(commands: Iterable[str], turns: Sequence[Turn]) -> set[str]:
    """Those of the commands that were run, with whatever arguments."""
    names = {step.name for step in steps_of(turns)}
    return {one for one in commands if any(f"{one} ".startswith(f"{name} ") for name in names)}
