"""Scenarios as YAML, the built-in ones, backtests and the methodology lint."""

from pathlib import Path
from typing import Annotated

import typer

from foundation.errors import InvalidError
from signoff.cli import choices
from signoff.cli.base import AsJson, PersonName, command, show, subcommands
from signoff.cli.choices import ME

group = subcommands("scenarios", "Import and export scenarios, and switch on built-in ones.")


@command("import", group)
def import_scenarios(file: Path, person: PersonName = ME, as_json: AsJson = False) -> None:
    """Read scenarios from YAML. New and changed ones wait for approval."""
    from foundation.audit.actors import CLI
    from foundation.people import directory
    from learning.review.listing import items_json
    from scenarios import library

    data = _read(file, library.MAX_BYTES)
    library.parse(data)
    owner = directory.ensure_person(person)
    report = library.import_yaml(person=owner, data=data, origin=file.name, actor=CLI)
    show({name: items_json(items) for name, items in vars(report).items()}, report.summary, as_json)


@command("export", group)
def export_scenarios(person: PersonName = ME, as_json: AsJson = False) -> None:
    """Print scenarios as YAML."""
    from foundation.people import directory
    from scenarios import library

    current = library.current(directory.find_person(person))
    if as_json:
        show(library.document(current), "", as_json)
    else:
        typer.echo(library.dump(current).encode(), nl=False)


@command("built-in", group)
def built_in(person: PersonName = ME, as_json: AsJson = False) -> None:
    """List the scenarios that come with Signoff."""
    from foundation.people import directory
    from scenarios import library

    on = library.switched_on(directory.find_person(person))
    shipped = library.built_in()
    text = "\n\n".join(
        f"{id} ({'on' if id in on else 'off'}): {s.as_text()}" for id, s in shipped.items()
    )
    show([{**s.model_dump(), "on": id in on} for id, s in shipped.items()], text, as_json)


@command("enable", group)
def enable(id: str, person: PersonName = ME, as_json: AsJson = False) -> None:
    """Switch a built-in scenario on, which approves it."""
    from foundation.audit.actors import CLI
    from foundation.people import directory
    from learning.review.listing import item_json
    from scenarios import library

    item = library.switch(person=directory.ensure_person(person), id=id, on=True, actor=CLI)
    show(item and item_json(item), f"{id} is on.", as_json)


@command("disable", group)
def disable(id: str, person: PersonName = ME, as_json: AsJson = False) -> None:
    """Switch a built-in scenario off."""
    from foundation.audit.actors import CLI
    from foundation.people import directory
    from learning.review.listing import item_json
    from scenarios import library

    item = library.switch(person=directory.get_person(person), id=id, on=False, actor=CLI)
    show(item and item_json(item), f"{id} is off.", as_json)


@command("backtest")
def backtest(
    id: Annotated[str, typer.Argument(help="The methodology's id.")],
    file: Annotated[Path, typer.Argument(help="Past cases, as CSV or JSON Lines.")],
    decimal: Annotated[
        choices.DecimalMark | None, typer.Option(help="If the file does not show it.")
    ] = None,
    dates: Annotated[
        choices.DateOrder | None, typer.Option(help="If the file does not show it.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Run a methodology's condition and prediction over past cases. Each row counts once."""
    from foundation.audit.actors import CLI
    from learning.review.listing import find_item, item_json
    from learning.trust.explanation import explain
    from scenarios import conf
    from scenarios.backtests import runner
    from scenarios.backtests.cells import Conventions, DateOrder, DecimalMark

    run = runner.run_backtest(
        item=find_item(id),
        data=_read(file, conf.BACKTEST_MAX_MB() * 2**20),
        file_name=file.name,
        actor=CLI,
        given=Conventions(
            DecimalMark(decimal) if decimal else None, DateOrder(dates) if dates else None
        ),
    )
    text = "\n".join([runner.summary(run), *run.notes, explain(run.item)])
    show({**runner.figures(run), "item": item_json(run.item)}, text, as_json)


@command("lint")
def lint_methodologies(person: PersonName = ME, as_json: AsJson = False) -> None:
    """Name methodologies that are malformed, duplicated or contradictory. Exit 1 if any is."""
    from foundation.people import directory
    from learning.review.models import Item
    from scenarios.methodologies.lint import lint

    complaints = lint(Item.objects.filter(person=directory.find_person(person)))
    shapes = [
        {
            "fault": each.fault.value,
            "items": [item.pk for item in each.items],
            "reason": each.reason,
        }
        for each in complaints
    ]
    lines = [
        line
        for each in complaints
        for line in (
            f"{each.fault.label}. {each.reason}",
            *(f"  {item.pk}  {item.current.title}" for item in each.items),
        )
    ]
    show(shapes, "\n".join(lines) or "No faults found.", as_json)
    if complaints:
        raise typer.Exit(1)


def _read(file: Path, limit: int) -> bytes:
    try:
        with file.open("rb") as stream:
            return stream.read(limit + 1)
    except OSError as error:
        raise InvalidError(f"{file} can't be read: {error.strerror}. Check the path.") from None
