"""The end of a conversation that has grown, which is all that its readers go over again."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from conversations.tasks import Task, split
from conversations.transcript import Origin, Turn


@dataclass(frozen=True)
class Window:
    """The tasks from the one at position ``start`` on.

    ``turns`` begin a little earlier, at ``lead``, with the exchange that this task's request may
    be about. A stored turn before the last typed one changes only with the conversation's edition.
    """

    turns: Sequence[Turn]
    lead: int = 0
    start: int = 0

    @property
    def own_turns(self) -> Sequence[Turn]:
        return self.turns[self.start - self.lead :]

    @cached_property
    def tasks(self) -> dict[int, Task]:
        """By the position of their first turn."""
        found, position = {}, self.start
        for task in split(self.own_turns):
            found[position] = task
            position += len(task.turns)
        return found

    def next(self, unfinished: int | None = None) -> tuple[int, int]:
        """``lead`` and ``start`` for the last task, or for the one that holds ``unfinished``."""
        starts = (at for at in self.tasks if unfinished is None or at <= unfinished)
        start, is_answered = max(starts, default=self.start), False
        for index in reversed(range(start - self.lead)):
            turn = self.turns[index]
            if is_answered and turn.origin is Origin.TYPED:
                return self.lead + index, start
            is_answered |= turn.call is not None or turn.origin is Origin.AGENT
        return self.lead, start
