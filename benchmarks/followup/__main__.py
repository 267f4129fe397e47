"""Whether repeats of approved rules are found: ``python -m benchmarks.followup HISTORIES``."""

import argparse
import json
from collections import Counter
from pathlib import Path
from statistics import mean

from benchmarks.followup import simulation
from benchmarks.followup.halves import Halves
from benchmarks.harness import scratch
from benchmarks.study import recordings
from benchmarks.study.histories import History, answer, packets

READER = "followup"


def score(halves: Halves, listing: bool) -> Counter[str]:
    found, expected = halves.said_again(), halves.expected()
    for (rule, conversation), quote in found.items() if listing else ():
        print(f"    {'right' if (rule, conversation) in expected else 'WRONG'} {rule}: {quote!r}")
    return Counter(right=len(found.keys() & expected), found=len(found), expected=len(expected))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("histories", type=Path, help="the folder that holds the histories")
    parser.add_argument("--list", action="store_true", help="print each repeat that is found")
    given = parser.parse_args()
    scores = {"No model": Counter[str](), "A strong model's answers": Counter[str]()}
    alone, with_model = scores.values()
    for history in (History(one) for one in sorted(given.histories.iterdir()) if one.is_dir()):
        with scratch() as folder:
            halves = Halves(history, folder)
            halves.approve_from_first()
            halves.load_second()
            alone.update(own := score(halves, given.list))
            recorded = iter(recordings.load(READER, history))
            for packet in packets():
                answer(packet, recordings.replayed(history, packet["prompt"], next(recorded, [])))
            with_model.update(read := score(halves, given.list))
            print(f"{history.name}: {json.dumps(own)}, then {json.dumps(read)}")
    for title, counts in scores.items():
        right, found, expected = counts["right"], counts["found"], counts["expected"]
        print(
            f"{title}: precision {right / max(found, 1):.0%} ({right} of {found}), "
            f"recall {right / expected:.0%} ({right} of {expected})"
        )
    for title, left, ever in (
        ("changed nothing, at the worst look", 1, False),
        ("changed nothing, at any time", 1, True),
        ("ended the repeats, at the best look", 0, False),
    ):
        shares = [
            simulation.share_said_to_help(setting, left=left, trials=2000, ever=ever)
            for setting in simulation.SETTINGS
        ]
        print(f"Said to help when it {title}: mean {mean(shares):.1%}, most {max(shares):.1%}")


if __name__ == "__main__":
    main()
