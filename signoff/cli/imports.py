from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from signoff.cli.base import (
    AsJson,
    command,
    counted,
    fail,
    finish_jobs,
    note,
    own_jobs,
    progress,
    show,
)
from signoff.cli.llm import UseLlm, offer_reading, report_waiting
from signoff.cli.study import NO_MODEL, described

if TYPE_CHECKING:
    from conversations.importer import Importer, Report
    from learning.study.instructions import Document


@command("import")
def import_(
    paths: Annotated[list[Path], typer.Argument(help="Files, or folders of them.")],
    person: Annotated[
        str, typer.Option(help="Whose they are. Default: whom a file names, else `me`.")
    ] = "",
    agent: Annotated[str, typer.Option(help="The agent's name. Default: from the file.")] = "",
    instructions: Annotated[
        list[Path] | None,
        typer.Option(help="What their agent had been told, such as the project's CLAUDE.md."),
    ] = None,
    llm: UseLlm = None,
    as_json: AsJson = False,
) -> None:
    """Import conversations, and propose what can be learned from them."""
    from conversations.importer import Importer
    from foundation.audit.actors import CLI
    from learning.study.instructions import read_file

    told = [read_file(path) for path in instructions or ()]
    run_import(paths, Importer(actor=CLI, person=person, agent=agent), as_json, llm, told)


def run_import(
    paths: list[Path],
    importer: "Importer",
    as_json: bool,
    llm: bool | None = None,
    told: "Sequence[Document]" = (),
) -> None:
    from django.db.models import Count
    from django.utils import timezone

    from conversations.importer import files_under, size_of
    from features.search import vectors
    from foundation.jobs.models import Job, JobState
    from foundation.paths import expanded
    from learning.review.kinds import listed_kinds
    from learning.review.models import Item
    from learning.review.proposals import WITHDRAWN

    began = timezone.now()
    own_jobs().adopt_orphans()
    files = list(files_under(expanded(path) for path in paths))
    with progress() as bar:
        task = bar.add_task("Reading", total=size_of(files))
        importer.on_progress = lambda read: bar.update(task, completed=read)
        importer.read_files(files)
    _give(told, importer)
    offer_reading(importer.id, llm)
    report = importer.finish()
    for name in report.new_agents:
        note(f"Added the agent “{name}”, with learning switched on (see the Agents page).")
    finish_jobs("Learning")
    report_waiting()
    _offer_study(importer)
    later = Job.objects.filter(state=JobState.QUEUED, run_after__gt=timezone.now(), attempts=0)
    for reason in dict.fromkeys(job.note for job in later[:200] if job.note):
        note(reason)
    people = {person.pk for person in importer.people.values()}
    left = vectors.waiting().filter(person__in=list(people)[:100]).count()
    if left and not later.filter(name="search.embed").exists():
        note(
            f"{counted(left, 'conversation')} can so far be found by words alone. "
            "`signoff serve` or `signoff reindex` embeds them, to be found by meaning too."
        )
    new = (
        Item.objects.filter(created_at__gte=began)
        .exclude(state_reason=WITHDRAWN)
        .values("kind", "person", "person__pool_of")
    )
    proposed = dict.fromkeys((kind.name for kind in listed_kinds()), 0)
    for row in new.annotate(count=Count("pk")):
        if row["person"] in people or row["person__pool_of"]:
            proposed[row["kind"]] = proposed.get(row["kind"], 0) + row["count"]
    value = {
        "conversations": report.conversations,
        "typed_turns": report.typed_turns,
        "tool_calls": report.tool_calls,
        "tool_errors": report.tool_errors,
        "proposed": proposed,
        "skipped": report.skipped,
    }
    if not as_json:
        for skipped in report.skipped:
            note(f"Skipped {skipped['path']}: {skipped['reason']}")
    show(value, _summary(report, proposed) if report.readable else "", as_json)
    if not report.readable:
        first = (
            f" {report.skipped[0]['path']}: {report.skipped[0]['reason']}"
            if as_json and report.skipped
            else ""
        )
        fail(f"No conversation could be read.{first}")


def _give(told: "Sequence[Document]", importer: "Importer") -> None:
    from foundation.audit.actors import CLI
    from learning.study import leftovers
    from learning.study.instructions import give

    people = {person.pk: person for person in importer.people.values()}
    for person_id, project_id in importer.places if told else ():
        if person_id in people:
            give(person_id=person_id, project_id=project_id, documents=told, actor=CLI)
            # A server may have begun to propose already.
            leftovers.withdraw_told(people[person_id], project_id)


def _offer_study(importer: "Importer") -> None:
    from conversations.models import Conversation
    from learning.llm import configuration
    from learning.study import status

    if configuration.is_configured() or not importer.report.typed_turns:
        return
    conversations = Conversation.objects.filter(person__in=list(importer.people.values())[:100])
    if language := status.language_notice(conversations):
        note(language)
    if len(importer.people) == 1 and (now := status.of(conversations)).left.conversations:
        note(f"A model finds more. {described(now)} {NO_MODEL} With none, see `signoff repeats`.")


def _summary(report: "Report", proposed: dict[str, int]) -> str:
    from learning.review.kinds import KINDS

    kinds = ", ".join(
        f"{count} {(KINDS[name].label if count == 1 else KINDS[name].plural).lower()}"
        for name, count in proposed.items()
        if count
    )
    return (
        f"New: {counted(report.conversations, 'conversation')}, "
        f"{counted(report.typed_turns, 'typed turn')}, "
        f"{counted(report.tool_calls, 'tool call')} ({report.tool_errors:,} failed).\n"
        + (
            f"Proposed: {kinds}. Review them with `signoff serve`."
            if kinds
            else "Nothing proposed."
        )
    )
