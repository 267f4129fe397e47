"""This checkout beside release 0.1.0: CPU, queries and memory, as ratios within one run.

python -m benchmarks.release HISTORY [--old CHECKOUT] [--only NAME...]
"""

import argparse
from pathlib import Path

from benchmarks.release import costs, growth, memory
from benchmarks.release.checkout import THIS, Checkout, first_release

LENGTHS = (50, 500)
OTHER_CONVERSATIONS = 20
LONGEST_KEPT_MB = 2
IMPORTS = 3


def exchange(old: Checkout, history: Path) -> None:
    print(f"One more exchange, after {LENGTHS[0]} and after {LENGTHS[1]} (goal 1.25x)")
    for name, checkout, way, others in (
        ("posted alone", THIS, growth.posted_alone, 0),
        ("in a watched log", THIS, growth.watched, 0),
        ("in a file imported again", THIS, growth.imported_again, 0),
        ("posted with all before it", THIS, growth.posted_whole, 0),
        ("posted alone, in a history", THIS, growth.posted_alone, OTHER_CONVERSATIONS),
        ("0.1.0, posted alone", old, growth.posted_alone, 0),
    ):
        short, long = growth.seconds(checkout, way, LENGTHS, others)
        _row(name, f"{1000 * short:.0f} ms, {1000 * long:.0f} ms", long / short)


def importing(old: Checkout, history: Path) -> None:
    print("Importing the history, in 0.1.0 and now (goal 0.33x)")
    both = old, THIS
    for name, by_meaning in (("as it comes", "true"), ("with no search by meaning", "false")):
        rounds = [
            [costs.importing(one, history, SIGNOFF_SEARCH_BY_MEANING=by_meaning) for one in both]
            for _round in range(IMPORTS)
        ]
        before, now = map(min, zip(*rounds, strict=True))
        _row(name, f"{before:.1f} s, {now:.1f} s", now / before)


def queries(old: Checkout, history: Path) -> None:
    print("Queries to import a conversation, in 0.1.0 and now (goal 40)")
    before, now = costs.queries(old), costs.queries(THIS)
    _row("with its jobs", f"{before:.1f}, {now:.1f}", now / before)


def message(old: Checkout, history: Path) -> None:
    print("Peak memory for one message of 60 MB, and for one just within the limit (goal 400 MB)")
    for name, case in memory.CASES.items():
        over, within = (memory.peak(THIS, case, size) for size in (60, LONGEST_KEPT_MB - 0.01))
        _row(name, f"{over:.0f} MB, {within:.0f} MB")
    _row(
        "0.1.0, tool output", f"{memory.peak(old, memory.CASES['tool output, in JSON'], 60):.0f} MB"
    )


def serving(old: Checkout, history: Path) -> None:
    print("One request, in 0.1.0 and now (goal 1x)")
    for name, (before, now) in costs.serving([old, THIS]).items():
        _row(name, f"{1000 * before:.2f} ms, {1000 * now:.2f} ms", now / before)


def _row(name: str, figures: str, ratio: float | None = None) -> None:
    print(f"  {name:28} {figures:22}", f"{ratio:.2f}x" if ratio else "", flush=True)


def main() -> None:
    measures = {one.__name__: one for one in (exchange, importing, queries, message, serving)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("history", type=Path, help="a file or folder of conversations to import")
    parser.add_argument("--old", type=Path, help="a checkout of 0.1.0; default: one made with git")
    parser.add_argument("--only", nargs="+", choices=measures, default=list(measures))
    given = parser.parse_args()
    with first_release(given.old) as old:
        for name in given.only:
            measures[name](old, given.history.resolve())


if __name__ == "__main__":
    main()
