"""How often ``new_task`` is reported where the topic jumps, and where it stays.

Usage: python -m benchmarks.context.topics [--clinc clinc150.json] [--transcripts FOLDER...]
"""

import argparse
import json
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from bridge.context.gist import Gist
from bridge.context.topics import Topic, begins_task
from conversations import formats
from conversations.transcript import Origin, Transcript


def report(name: str, dialogues: Sequence[Sequence[str]], seed: int) -> None:
    """Each dialogue's later turns should stay; another dialogue's first, put after it, jumps."""
    rng = random.Random(seed)
    stays, jumps = [], []
    for dialogue in dialogues:
        topic = Topic().after(Gist(dialogue[0]))
        for request in map(Gist, dialogue[1:]):
            stays.append(begins_task(request, topic))
            topic = (Topic() if stays[-1] else topic).after(request)
        others = [other[0] for other in dialogues if other[0] != dialogue[0]]
        jumps += [
            begins_task(Gist(text), topic) for text in rng.sample(others, min(3, len(others)))
        ]
    print(
        f"{name}: reported for {sum(jumps) / len(jumps):.0%} of {len(jumps)} jumps, "
        f"and for {sum(stays) / len(stays):.0%} of {len(stays)} later turns"
    )


def by_intent(path: Path, seed: int) -> list[list[str]]:
    requests = defaultdict(list)
    for text, intent in json.loads(path.read_text("utf-8"))["test"]:
        requests[intent].append(text)
    rng = random.Random(seed)
    return [rng.sample(texts, 4) for texts in requests.values()]


def typed_turns(folders: Sequence[Path]) -> Iterator[list[str]]:
    for file in sorted(each for folder in folders for each in folder.rglob("*") if each.is_file()):
        with file.open("rb") as stream:
            for found in formats.read(stream, file.name):
                turns = found.turns if isinstance(found, Transcript) else []
                if typed := [turn.text for turn in turns if turn.origin is Origin.TYPED]:
                    yield typed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clinc", type=Path)
    parser.add_argument("--transcripts", type=Path, nargs="*", default=[])
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if arguments.clinc:
        report("CLINC150", by_intent(arguments.clinc, arguments.seed), arguments.seed)
    if arguments.transcripts:
        report("Transcripts", list(typed_turns(arguments.transcripts)), arguments.seed)


if __name__ == "__main__":
    main()
