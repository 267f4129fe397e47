"""Reading, masking, sealing and storing transcripts, against a bare json.loads pass over them.

python -m benchmarks.storing FOLDER...

Storing includes the keyword index and the queueing of jobs, but not the jobs themselves.
"""

import json
import sys
import time
from contextlib import suppress
from pathlib import Path

from benchmarks import harness

GOAL = 20
ROUNDS = 5


def main(folders: list[Path]) -> None:
    files = sorted(file for folder in folders for file in folder.resolve().rglob("*.jsonl"))
    bare, ours = [], []
    with harness.scratch():
        harness.start_django()
        from conversations.importer import Importer
        from foundation.audit.actors import CLI

        for number in range(ROUNDS):
            started = time.perf_counter()
            for file in files:
                for line in file.read_bytes().splitlines():
                    with suppress(ValueError):
                        json.loads(line)
            bare.append(time.perf_counter() - started)
            started = time.perf_counter()
            importer = Importer(actor=CLI, person=f"person-{number}")
            importer.read_files(files)
            ours.append(time.perf_counter() - started)
    megabytes = sum(file.stat().st_size for file in files) / 2**20
    print(
        f"{megabytes:.1f} MB, {importer.report.conversations} conversations: json.loads "
        f"{min(bare):.2f} s, storing {min(ours):.2f} s, {min(ours) / min(bare):.1f}x (goal {GOAL}x)"
    )


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
