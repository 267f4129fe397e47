"""Injects faults into a running installation, and checks that nothing was lost or leaked.

python -m benchmarks.faults [sqlite|postgres] [--seed N] [--kills N] [--erasures N] [--rounds N]

It starts every server itself, on loopback. Filling the disk takes root, to mount a small tmpfs.
"""

import argparse
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.faults.stage import staged

SETUPS = ("sqlite", "postgres")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("setup", nargs="?", choices=SETUPS, help="Default: one, then the other.")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--kills", type=int, default=10, help="Times for each kill -9.")
    parser.add_argument("--erasures", type=int, default=10, help="Times for each “forget during”.")
    parser.add_argument("--rounds", type=int, default=20, help="Times for each other fault.")
    parser.add_argument("--races", type=int, default=5, help="Times for each race.")
    parser.add_argument("--pause", type=float, default=1, help="Mean seconds between reviews.")
    parser.add_argument("--minutes", type=float, default=60, help="No fault is begun after this.")
    parser.add_argument("--logs", type=Path, help="Where the processes' logs are kept.")
    options = parser.parse_args()
    if options.rounds < 1 or options.races < 1:
        parser.error("--rounds and --races take 1 or more.")
    if options.setup is None:
        # Django is set up once in a process, so each needs its own.
        command = [sys.executable, "-m", "benchmarks.faults", *sys.argv[1:]]
        sys.exit(max(abs(subprocess.call([*command, setup])) for setup in SETUPS))
    logs = Path(options.logs or tempfile.mkdtemp(prefix="signoff-faults-"), options.setup).resolve()
    logs.mkdir(parents=True, exist_ok=True)
    print(f"Logs are in {logs}.", flush=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with staged(logs, team=options.setup == "postgres") as stage:
        # It imports models, so it has to wait until Django is set up.
        from benchmarks.faults.running import run

        if not stage.data.mounted:
            print("No tmpfs could be mounted, so the disk will not be filled.")
        passed = run(stage, options)
    sys.exit(0 if passed else "The run failed.")


if __name__ == "__main__":
    main()
