"""How often a rule is said to have helped, when it is approved just as its repeats peak."""

import random
from collections.abc import Iterator
from typing import NamedTuple

from learning.followup.significance import has_dropped

LOOKS = (10, 20, 30, 60)


class Habit(NamedTuple):
    """How likely it is to come up in a burst and in a lull, and their mean lengths."""

    hot: float
    cold: float
    burst: int = 1
    lull: int = 1

    def conversations(self, chance: random.Random) -> Iterator[bool]:
        is_hot = False
        while True:
            is_hot ^= chance.random() < 1 / (self.burst if is_hot else self.lull)
            yield chance.random() < (self.hot if is_hot else self.cold)


class Setting(NamedTuple):
    """It is approved once said ``times`` ``within`` so many conversations, ``after`` so many."""

    habit: Habit
    times: int
    within: int
    after: int


HABITS = (
    Habit(0.05, 0.05),
    Habit(0.2, 0.2),
    Habit(0.5, 0.02, 8, 40),
    Habit(0.6, 0.05, 5, 20),
    Habit(0.4, 0.03, 20, 40),
)
SETTINGS = [Setting(h, *when) for h in HABITS for when in ((2, 100, 0), (4, 8, 0), (3, 5, 40))]


def share_said_to_help(setting: Setting, *, left: float, trials: int, ever: bool = False) -> float:
    """``left`` is the share of repeats that the rule does not end. Gives the share at the worst of
    the looks, or with ``ever``, the share for which it is said after any conversation at all."""
    chance, said = random.Random(2026), dict.fromkeys([*LOOKS, 0], 0)
    for _trial in range(trials):
        stream = setting.habit.conversations(chance)
        before = [next(stream) for _ in range(setting.after + 1)]
        while not before[-1] or sum(before[-setting.within :]) < setting.times:
            before.append(next(stream))
        before = before[-200:]
        since = [next(stream) and chance.random() < left for _ in range(LOOKS[-1])]
        looks = range(1, LOOKS[-1] + 1) if ever else LOOKS
        helped = [n for n in looks if has_dropped(before, since[:n])]
        for look in [0][: len(helped)] if ever else helped:
            said[look] += 1
    return max(said.values()) / trials
