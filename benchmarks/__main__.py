"""Run the benchmarks one after another. Each prints its figures beside a baseline from its own run.

python -m benchmarks [--data FOLDER] [--long] [NAME...]
"""

import argparse
import subprocess
import sys
from pathlib import Path

from benchmarks.harness import ROOT

CODING = ["{data}/transcripts/claude_code", "{data}/transcripts/codex"]
USUAL = {
    "context": [],
    "decision": [],
    "hook": [],
    "start": [],
    "mcp_start": [],
    "study": ["{data}/histories"],
    "followup": ["{data}/histories"],
    "guards": ["{data}/histories"],
    "storing": CODING,
    "scaling": [],
    "trust": [],
    "extraction": ["{data}"],
    "safety": ["{data}/skills"],
    "search": ["{data}/eval/locomo.json"],
    "scenarios": ["{data}/eval/clinc150.json"],
}
# These take from five minutes to half an hour, and start PostgreSQL or Redis, or install 0.1.0.
LONG: dict[str, list[str]] = {
    "faults": [],
    "load": [],
    "release": ["{data}/histories/go-cli-a/conversations.zip"],
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(USUAL | LONG))
    parser.add_argument("--data", type=Path, help="the public data sets; see docs/benchmarks")
    parser.add_argument("--long", action="store_true", help=f"also run: {', '.join(LONG)}")
    given = parser.parse_args()
    if unknown := set(given.names) - set(USUAL | LONG):
        parser.error(f"there is no benchmark named {min(unknown)}")
    failed = []
    for name in given.names or (USUAL | LONG if given.long else USUAL):
        print(f"\n== {name}", flush=True)
        arguments = (USUAL | LONG)[name]
        if arguments and not given.data:
            print("Skipped: it needs --data.")
            continue
        filled = [argument.format(data=given.data.resolve()) for argument in arguments]
        if subprocess.run(
            [sys.executable, "-m", f"benchmarks.{name}", *filled], cwd=ROOT
        ).returncode:
            failed.append(name)
    if failed:
        print(f"\nFailed: {', '.join(failed)}")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
