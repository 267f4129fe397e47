"""What the service runs: ``python -P at_login.py SETTINGS.json ARGUMENTS...``.

The settings come from a private file, since a unit is readable by all and a Windows task has no
environment of its own.
"""

import json
import os
import runpy
import sys
from pathlib import Path


def main() -> None:
    settings = Path(sys.argv.pop(1))
    os.environ.update(json.loads(settings.read_text("utf-8")))
    if sys.stderr is None:  # pythonw.exe has no console.
        sys.stdout = sys.stderr = settings.with_suffix(".log").open("a", 1, "utf-8")
    # A checkout may not be installed in this interpreter.
    if (packages := str(Path(__file__).parents[2])) not in sys.path:
        sys.path.insert(0, packages)
    runpy.run_module("signoff", run_name="__main__")


if __name__ == "__main__":
    main()
