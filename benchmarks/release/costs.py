"""What an import costs in CPU and in queries, and what serving costs."""

import json
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from random import Random
from statistics import median

from benchmarks import scaling
from benchmarks.release.checkout import Checkout
from benchmarks.release.talk import EXCHANGES_A_TASK, exchanges

_CONVERSATIONS = 200


def importing(checkout: Checkout, history: Path, **settings: str) -> float:
    """The whole command with its jobs, as the first in a new data folder."""
    with checkout.installed(**settings) as own:
        return own.signoff("import", history).seconds


def queries(checkout: Checkout) -> float:
    """For each conversation of the history that ``benchmarks.scaling`` generates."""
    random = Random(0)
    history = [scaling.conversation(n, _CONVERSATIONS, random) for n in range(_CONVERSATIONS)]
    with checkout.installed() as own:
        (own.home / "history.json").write_text(json.dumps(history))
        return int(own.probe("queries", own.home / "history.json").output) / _CONVERSATIONS


def serving(checkouts: Sequence[Checkout], rounds: int = 100) -> dict[str, list[float]]:
    """The median CPU seconds of each request, for each checkout. They take turns."""
    talks = [exchanges(str(n), EXCHANGES_A_TASK) for n in range(20)]
    log = "".join(one.lines(talk[0].id) for talk in talks for one in talk)
    with ExitStack() as stack:
        askers = []
        for checkout in checkouts:
            own = stack.enter_context(checkout.installed())
            (own.home / "log.jsonl").write_text(log)
            own.signoff("import", own.home / "log.jsonl")
            askers.append(stack.enter_context(own.running("serving", rounds)))
        return {
            name: [median(own) for own in zip(*seconds, strict=True)]
            for name in ("context", "search", "decision")
            for seconds in [[[ask(name, n) for ask in askers] for n in range(rounds)]]
        }
