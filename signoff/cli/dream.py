from datetime import datetime
from typing import Annotated, Any

import typer

from signoff.cli.base import AsJson, PersonName, command, finish_jobs, note, show
from signoff.cli.choices import ME


@command("dream")
def dream(
    day: Annotated[
        datetime | None,
        typer.Option(formats=["%Y-%m-%d"], help="The day to digest. Default: the latest."),
    ] = None,
    person: PersonName = ME,
    as_json: AsJson = False,
) -> None:
    """Sync, write the day's digest, and propose merges and the resolution of conflicts."""
    from features.dream.hooks import syncing
    from features.dream.models import Phase, Report
    from features.dream.reports import report_json
    from features.dream.runs import dream_now
    from foundation.audit.actors import CLI
    from foundation.people import directory

    syncing()
    finish_jobs("Learning")
    owner = directory.find_person(person) if person == ME else directory.get_person(person)
    if owner is None:
        report = Report(id="", phase=Phase.BOTH)
    else:
        report = dream_now(person=owner, actor=CLI, day=day.date() if day else None)
    for trouble in report.troubles:
        note(f"Warning: {trouble}")
    value = report_json(report)
    show(value, _summary(value), as_json)


def _summary(report: dict[str, Any]) -> str:
    lines = [
        "Conversations read: {conversations:,}. Items compared: {items:,}.".format(**report["read"])
    ]
    for proposal in report["proposals"]:
        title = proposal["text"].partition("\n")[0]
        lines.append(f"  {proposal['type']:<10}  {proposal['item']}  {title}")
    closing = "Review them with `signoff serve`." if report["proposals"] else "Nothing proposed."
    return "\n".join([*lines, closing])
