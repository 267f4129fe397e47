from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from signoff.cli.base import (
    AsJson,
    PersonName,
    command,
    counted,
    fail,
    finish_jobs,
    note,
    own_jobs,
    show,
)
from signoff.cli.choices import ME
from signoff.cli.places import place_given

Json = dict[str, Any]


@command("audit-memory")
def audit_memory(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(help="Memory files, or folders to find them in. None: show the report."),
    ] = None,
    found: Annotated[
        bool, typer.Option("--found", help="Read the agents' usual places in your home folder.")
    ] = False,
    project: Annotated[
        str, typer.Option(help="The project that the entries apply to. Default: their repository.")
    ] = "",
    person: PersonName = ME,
    as_json: AsJson = False,
) -> None:
    """Audit what agents already believe: CLAUDE.md, AGENTS.md, skills, mem0, MemPalace and more."""
    from conversations.locations import project_named
    from features.memory_audit import audits, discovery
    from features.memory_audit.report import report
    from foundation.audit.actors import CLI
    from foundation.paths import expanded
    from foundation.people import directory

    paths = [*(paths or []), *(discovery.usual_places() if found else [])]
    if found and not paths:
        fail("No memory files are in the usual places. Name the files or folders to read.")
    owner = (
        directory.start_again(identifier=person, actor=CLI)
        if paths
        else directory.find_person(person)
    )
    if owner is None:
        fail("Nothing has been audited yet. Name memory files or folders, or pass --found.")
        return
    own_jobs().adopt_orphans()
    if "/" in project or place_given(owner, project) != project_named(project):
        project = str(expanded(project).absolute())
    audit = audits.start(person=owner, actor=CLI, paths=paths, project=project)
    finish_jobs("Auditing")
    audit.refresh_from_db()
    if audit.finished_at is None:
        fail("The audit did not finish. The Jobs page has the cause, and can retry it.")
    value = {"proposed": audit.proposed, **report(owner)}
    if not as_json:
        for skipped in value["skipped"]:
            note(f"Skipped {skipped['path']}: {skipped['reason']}")
    show(value, "\n".join(_lines(value)), as_json)
    if paths and not audit.sources_read:
        fail("No memory file could be read.")


def _lines(value: Json) -> Iterator[str]:
    yield (
        f"{counted(value['entries'], 'entry', 'entries')} in "
        f"{counted(len(value['sources']), 'source')}: "
        f"{value['proposed']:,} new, {value['pending']:,} to review on the Memory audit page."
    )
    sections = {
        "Secrets": [f"  {_place(each)}  {each['label']}" for each in value["secrets"]],
        "Safety findings": [f"  {_place(each)}  {each['label']}" for each in value["safety"]],
        "Past their host's limit": [_size(each) for each in value["oversized"]],
        "Contradictions": [_group(pair, "≠") for pair in value["contradictions"]],
        "Contradicted by conversations": [_heard(each) for each in value["contradicted"]],
        "Duplicates": [_group(group, "=") for group in value["duplicates"]],
        "Supported by conversations": [_heard(each) for each in value["supported"]],
    }
    for title, rows in sections.items():
        yield f"\n{title}: {len(rows) or 'none'}"
        yield from rows


def _place(place: Json) -> str:
    return f"{place['path']}:{place['line'] or place['place']}"


def _entry(entry: Json) -> str:
    places = ", ".join(map(_place, entry["places"])) or "already in Signoff"
    return f"{' '.join(entry['text'].split())}  ({places})"


def _group(entries: list[Json], sign: str) -> str:
    return "  " + f"\n    {sign} ".join(map(_entry, entries))


def _heard(entry: Json) -> str:
    quotes = (
        f"\n    {q['at']} {'ran' if q['command'] else 'said'}: {q['quote']}"
        for q in entry["evidence"]
    )
    return f"  {_entry(entry)}{''.join(quotes)}"


def _size(size: Json) -> str:
    verb = "advises" if size["advisory"] else "reads"
    measured = f"{size['size']:,} {size['unit']}"
    return f"  {size['path']}  {measured}; {size['host']} {verb} {size['limit']:,}"
