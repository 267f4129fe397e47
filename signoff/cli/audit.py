import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from signoff.cli.base import AsJson, command, fail, show, subcommands

audit = subcommands("audit", "Verify or export the audit log.")


@command("verify", audit)
def verify(
    contains: Annotated[str, typer.Option(help="An end that an earlier run printed.")] = "",
    as_json: AsJson = False,
) -> None:
    """Check that no entry was changed, removed or moved."""
    from foundation.audit import chain

    verdict = chain.verify(contains)
    intact = f"All {verdict.entries:,} entries are intact. The chain ends in {verdict.end}"
    show({"ok": not verdict.problem, **asdict(verdict)}, "" if verdict.problem else intact, as_json)
    if verdict.problem:
        fail(verdict.problem)


@command("export", audit)
def export(file: Annotated[Path | None, typer.Argument(help="Default: print it.")] = None) -> None:
    """Write the log as CSV."""
    from features.dashboard import audit_csv
    from foundation.audit.actors import CLI
    from foundation.audit.models import Entry

    if file is None:
        audit_csv.write(Entry.objects.all(), sys.stdout, CLI)
        return
    try:
        with file.open("w", encoding="utf-8", newline="") as out:
            audit_csv.write(Entry.objects.all(), out, CLI)
    except OSError as error:
        fail(f"{file} can't be written: {error.strerror}.")
