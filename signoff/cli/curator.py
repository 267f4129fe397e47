from typing import Annotated

import typer

from foundation.errors import NotFoundError
from signoff.cli.base import AsJson, PersonName, command, show
from signoff.cli.choices import ME


@command("curate")
def curate(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what it would do.")] = False,
    roll_back: Annotated[str, typer.Option(metavar="RUN", help="Undo the run with this id.")] = "",
    person: PersonName = ME,
    as_json: AsJson = False,
) -> None:
    """Mark unused skills and lessons as stale, and archive the long unused."""
    from features.curator import curation
    from features.curator.models import CuratorRun
    from foundation.audit.actors import CLI
    from foundation.people import directory
    from learning.review.listing import items_json

    if roll_back:
        if (run := CuratorRun.objects.filter(pk=roll_back).first()) is None:
            raise NotFoundError(f"There is no run “{roll_back}”. The Curator page lists them.")
        items = curation.roll_back(run=run, actor=CLI)
        show(items_json(items), f"Rolled back {len(items)} item(s).", as_json)
        return
    owner = directory.find_person(person)
    empty = CuratorRun(examined=0, moves=[])
    run = curation.curate(person=owner, dry_run=dry_run, actor=CLI) if owner else empty
    report = {**curation.report(run), "dry_run": dry_run}
    name = "Dry run" if dry_run else f"Run {run.pk}"
    lines = [
        f"{name}: {report['examined']} examined, "
        f"{report['stale']} stale, {report['archived']} archived, {report['revived']} revived.",
        *(f"  {move['from']} → {move['to']}: {move['title']}" for move in report["changes"]),
    ]
    show(report, "\n".join(lines), as_json)
