"""Import, dream and erasure at ten times the data: CPU time and peak memory of each command.

python -m benchmarks.scaling [--conversations N]

The start-up time of a command that does nothing is taken off each time.
"""

import argparse
import json
import os
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random
from typing import Any

from benchmarks import harness

TIME_GOAL, MEMORY_GOAL = 12, 2
VERBS = ("fix", "speed up", "document", "remove", "rename", "test", "review", "redesign")
PLACES = ("cart", "invoice", "login", "search", "upload", "mailer", "report", "coupon", "feed")
PARTS = ("form", "query", "cache", "job", "page", "export", "schema", "client", "banner")
COMMANDS = ("make lint", "make test", "git status", "ls src", "make build", "make docs")


def conversation(number: int, total: int, random: Random) -> dict[str, Any]:
    messages: list[dict[str, Any]] = []
    for task in range(3):
        thing = f"{random.choice(PLACES)} {random.choice(PARTS)}"
        request = f"Please {random.choice(VERBS)} the {thing} for ticket {number}-{task}."
        if number % 10 == task == 0:
            request += f" From now on always back up the {thing} first."
        messages.append({"role": "user", "content": request})
        for step, command in enumerate(random.sample(COMMANDS, 3)):
            function = {"name": "bash", "arguments": json.dumps({"command": command})}
            call = {"id": f"{task}-{step}", "type": "function", "function": function}
            messages.append({"role": "assistant", "tool_calls": [call]})
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": "ok\n" * 40})
        messages.append({"role": "assistant", "content": f"The {thing} is done."})
    # All within one day, so that the dream has ten times as much to digest too.
    started_at = datetime.now(UTC) - timedelta(hours=12) * number / total
    return {
        "id": f"c{number}",
        "project": f"project-{number % 5}",
        "started_at": started_at.isoformat(),
        "messages": messages,
    }


def cost(*arguments: str) -> tuple[float, float]:
    """CPU seconds and peak megabytes."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*harness.SIGNOFF, *arguments], **quiet) as process:  # type: ignore[call-overload]
        _pid, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"signoff {arguments[0]} failed.")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (
        2**20 if sys.platform == "darwin" else 2**10
    )


def run(count: int) -> dict[str, tuple[float, float]]:
    with harness.scratch() as folder:
        history, random = Path(folder, "history.jsonl"), Random(0)
        lines = (json.dumps(conversation(number, count, random)) for number in range(count))
        history.write_text("\n".join(lines))
        idle = min(cost("items")[0] for _ in range(3))
        commands = (["import", str(history)], ["dream"], ["forget", "--yes"])
        costs = {command[0]: cost(*command) for command in commands}
    return {name: (max(seconds - idle, 0.01), peak) for name, (seconds, peak) in costs.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conversations", type=int, default=200)
    count = parser.parse_args().conversations
    # A short run is at the mercy of the moment, so the median of three around the long one counts.
    first, large, *others = run(count), run(10 * count), run(count), run(count)
    small = {name: sorted(each[name] for each in (first, *others))[1] for name in first}
    print(f"{count:,} and {10 * count:,} conversations")
    for name, (seconds, peak) in large.items():
        base_seconds, base_peak = small[name]
        print(
            f"{name:7} {base_seconds:5.1f} s and {seconds:5.1f} s, {seconds / base_seconds:4.1f}x "
            f"(goal {TIME_GOAL}x); {base_peak:.0f} MB and {peak:.0f} MB, {peak / base_peak:.2f}x "
            f"(goal {MEMORY_GOAL}x)"
        )


if __name__ == "__main__":
    main()
