"""What is proposed from real histories, and how the time grows with the amount of history.

python -m benchmarks.skills PATH...
"""

import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from conversations import formats, locations
from conversations.transcript import Transcript
from skills import document
from skills.mining import procedures, skill_text
from skills.signals import patterns

SIZES = (1, 4, 16)


def read(paths: list[Path]) -> list[Transcript]:
    """Merged as an import merges them: a replayed turn counts once."""
    merged: dict[str, Transcript] = {}
    seen: set[str] = set()
    for file in sorted(f for path in paths for f in (path, *path.rglob("*")) if f.is_file()):
        with file.open("rb") as stream:
            for found in formats.read(stream, str(file)):
                if isinstance(found, Transcript):
                    new = [turn for turn in found.turns if turn.key not in seen]
                    seen.update(turn.key for turn in new)
                    merged.setdefault(found.id, replace(found, turns=[])).turns.extend(new)
    return list(merged.values())


def copies(transcripts: list[Transcript], count: int) -> Iterator[Transcript]:
    for copy in range(count):
        for each in transcripts:
            turns = [replace(turn, key=f"{copy}:{turn.key}") for turn in each.turns]
            yield replace(each, id=f"{copy}:{each.id}", turns=turns)


def main() -> None:
    transcripts = read([Path(argument) for argument in sys.argv[1:]])
    projects: dict[str, list[Transcript]] = defaultdict(list)
    for transcript in transcripts:
        project = locations.project_of(transcript)
        projects[project.name if project else ""].append(transcript)
    for name, own in projects.items():
        for procedure in procedures.find(own):
            skill = document.parse(skill_text.write(procedure, name))
            print(f"{name or '-'}\tskill\t{skill.name}: {skill.description}")
        for lesson in patterns.find(own):
            print(f"{name or '-'}\t{lesson.type}\t{lesson.lesson} {lesson.problem}")
    print("\ncopies\tcalls\tskills, s\tlessons, s")
    for size in SIZES:
        # As one project, where every sequence recurs: the worst case for mining.
        history = list(copies(transcripts, size))
        times = []
        for miner in (procedures.find, patterns.find):
            start = time.process_time()
            miner(history)
            times.append(time.process_time() - start)
        calls = sum(turn.call is not None for each in history for turn in each.turns)
        print(f"{size}\t{calls}\t{times[0]:.2f}\t{times[1]:.2f}")


if __name__ == "__main__":
    main()
