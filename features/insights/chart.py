"""The geometry of the charts: repeats by the week, and proposals and decisions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from features.insights.figures import Period
from learning.followup.figures import Week

LEFT, RIGHT, TOP, BOTTOM = 44, 1040, 10, 190
SERIES = (("proposed", "dim"), ("approved", "go"), ("rejected", "no"))
LABELS = 6
BASE, HIGHEST, FEWEST_SLOTS = 128, 108, 5


@dataclass(frozen=True)
class Bar:
    x: int
    y: int
    width: int
    height: int
    tone: str


@dataclass(frozen=True)
class Chart:
    bars: list[Bar]
    levels: list[tuple[int, int]]
    dates: list[tuple[int, date]]


@dataclass(frozen=True)
class Column:
    """Across in percent, so that it fits any width, and upwards in pixels."""

    week: Week
    x: float
    width: float
    middle: float
    y: int
    height: int
    is_labelled: bool


def columns(weeks: Sequence[Week]) -> list[Column]:
    slot, top = 92 / max(len(weeks), FEWEST_SLOTS), max([1, *(week.percent for week in weeks)])
    heights = [max(round(HIGHEST * week.percent / top), 1) for week in weeks]
    every = math.ceil(len(weeks) / (LABELS - 1))
    return [
        Column(
            week,
            x=round(4 + (n + 0.25) * slot, 2),
            width=round(0.5 * slot, 2),
            middle=round(4 + (n + 0.5) * slot, 2),
            y=BASE - heights[n],
            height=heights[n],
            is_labelled=(len(weeks) - 1 - n) % every == 0,
        )
        for n, week in enumerate(weeks)
    ]


def chart(periods: Sequence[Period]) -> Chart:
    highest = max(getattr(period, name) for period in periods for name, _tone in SERIES)
    top = 2 * _round_above(highest / 2)
    slot = (RIGHT - LEFT) / len(periods)
    width = int(slot / (len(SERIES) + 1))

    def y(count: int) -> int:
        return BOTTOM - math.ceil((BOTTOM - TOP) * count / top)

    bars = [
        Bar(int(LEFT + n * slot) + place * width, y(count), width - 1, BOTTOM - y(count), tone)
        for n, period in enumerate(periods)
        for place, (name, tone) in enumerate(SERIES)
        if (count := getattr(period, name))
    ]
    labelled = range(len(periods) - 1, -1, -max(len(periods) // LABELS, 1))
    return Chart(
        bars,
        levels=[(y(count), count) for count in (0, top // 2, top)],
        dates=[(int(LEFT + n * slot + 1.5 * width), periods[n].start) for n in labelled],
    )


def _round_above(value: float) -> int:
    power = int(10 ** math.floor(math.log10(max(value, 1))))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= value)
