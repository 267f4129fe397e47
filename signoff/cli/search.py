from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from signoff.cli import choices
from signoff.cli.base import AsJson, PersonName, command, note, progress, show
from signoff.cli.choices import ME
from signoff.cli.places import place_given

if TYPE_CHECKING:
    from features.search import engine

Day = Annotated[datetime | None, typer.Option(formats=["%Y-%m-%d"], help="A day, included.")]


@command("search")
def search(
    query: str,
    limit: Annotated[int, typer.Option(min=1, help="At most 20.")] = choices.SEARCH_LIMIT,
    agent: Annotated[str, typer.Option(help="Only with this agent.")] = "",
    project: Annotated[str, typer.Option(help="Only in this project: a name or folder.")] = "",
    since: Day = None,
    until: Day = None,
    tool: Annotated[str, typer.Option(help="Only where this tool was used.")] = "",
    errors: Annotated[
        bool | None, typer.Option("--errors/--no-errors", help="Whether a tool call failed.")
    ] = None,
    outcome: choices.Outcome | None = None,
    person: PersonName = ME,
    as_json: AsJson = False,
) -> None:
    """Search conversations by words, meaning and date."""
    from conversations.projects import find_project
    from features.search import engine
    from features.search.filters import Filters
    from foundation.people import directory

    owner = directory.find_person(person)
    known = find_project(owner, place_given(owner, project)) if owner and project.strip() else None
    filters = Filters(
        agent=agent,
        project=known.pk if known else project,
        since=since.date() if since else None,
        until=until.date() if until else None,
        tool=tool,
        errors=errors,
        outcome=outcome or "",
    )
    found = engine.search(person=owner, query=query, limit=limit, filters=filters)
    if found.trouble:
        note(f"Only words were matched. {found.trouble}")
    elif found.waiting:
        note(
            f"Conversations that can so far be found by their words alone: {found.waiting:,}. "
            "`signoff reindex` or a running server embeds them."
        )
    show(found.json(), "\n\n".join(map(_lines, found.results)) or "Nothing found.", as_json)


@command("reindex")
def reindex(
    everything: Annotated[
        bool, typer.Option("--all", help="Build the whole index again from the stored turns.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Embed every conversation that waits, after a big import or a change of model."""
    from conversations.models import Conversation
    from features.search import indexer, vectors

    stale = Conversation.objects.all() if everything else Conversation.objects.filter(segment=None)
    with progress() as bar:
        for pk in bar.track(list(stale.values_list("pk", flat=True)), description="Indexing"):
            for conversation in stale.filter(pk=pk):
                indexer.rebuild(conversation)
        count = vectors.waiting().count()
        task = bar.add_task("Embedding", total=count)
        for person_id in list(vectors.waiting().values_list("person_id", flat=True).distinct()):
            vectors.embed_waiting(person_id, advance=lambda: bar.advance(task))
    show({"embedded": count}, f"Conversations embedded: {count:,}.", as_json)


def _lines(result: "engine.Result") -> str:
    from django.utils import timezone

    text = "".join(f"[{part}]" if marked else part for part, marked in result.snippet.parts())
    day = timezone.localdate(result.at) if result.at else ""
    found = result.conversation
    return f"{day}  {f'{found.source_id}  {found.title}' if found else 'approved item'}\n  {text}"
