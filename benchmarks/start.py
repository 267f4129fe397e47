"""The processor time of starting ``signoff``, against ``python -c pass``.

python -m benchmarks.start [ROUNDS]
"""

import resource
import shutil
import statistics
import subprocess
import sys

from benchmarks import harness

GOAL = 20
#: Each command, and the status that it ends with.
COMMANDS = {"--help": 0, "target add --help": 0, "items --wrong": 2, "items": 0}


def seconds(command: list[str], status: int = 0) -> float:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != status:
        sys.exit(f"{command} ended with {done.returncode}: {done.stderr}")
    return used() - before


def main(rounds: int) -> None:
    """They take turns, so that a busy machine slows all alike."""
    times: dict[str, list[float]] = {}
    with harness.scratch() as folder:
        for _round in range(rounds):
            shutil.rmtree(folder / "data", ignore_errors=True)
            taken = {"items, on an empty data folder": seconds([*harness.SIGNOFF, "items"])}
            taken["pass"] = seconds([sys.executable, "-c", "pass"])
            for line, status in COMMANDS.items():
                taken[line] = seconds([*harness.SIGNOFF, *line.split()], status)
            for name, value in taken.items():
                times.setdefault(name, []).append(value)
    medians = {name: statistics.median(values) for name, values in times.items()}
    bare = medians.pop("pass")
    print(f"{'python -c pass':40} {bare * 1e3:6.0f} ms")
    for name, took in sorted(medians.items(), key=lambda each: each[1]):
        print(f"{'signoff ' + name:40} {took * 1e3:6.0f} ms  {took / bare:5.1f}x")
    if medians["--help"] > GOAL * bare:
        sys.exit(f"`signoff --help` takes over {GOAL} times a bare start.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 9)
