from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from signoff.cli import choices
from signoff.cli.base import (
    AsJson,
    PersonName,
    Yes,
    command,
    confirm,
    finish_jobs,
    note,
    show,
    subcommands,
)
from signoff.cli.choices import ME

if TYPE_CHECKING:
    from bridge.own_memories.models import Removal
    from learning.review.models import Item

memory = subcommands("memory", "Review what agents write down for themselves.")

HostName = Annotated[str, typer.Argument(metavar="HOST", help=", ".join(choices.MEMORY_HOSTS))]


@command("watch", memory)
def watch(
    host: HostName, person: PersonName = ME, yes: Yes = False, as_json: AsJson = False
) -> None:
    """Bring each new entry of an agent's own memory to the inbox."""
    from bridge.own_memories import watches
    from bridge.own_memories.hosts import notebook_of
    from foundation.audit.actors import CLI
    from foundation.people import directory

    notebook = notebook_of(host)
    places = [str(place) for place in notebook.places]
    note("\n  ".join(["These files will be read, now and as they grow:", *places]))
    confirm(f"Watch the memory of {notebook.label}?", yes)
    watches.watch(person=directory.ensure_person(person), host=host, actor=CLI)
    finish_jobs("Reading its memory")
    text = "Watched. New entries come to the inbox, and earlier ones to the Memory audit page."
    show({"host": host, "watched": True, "places": places}, text, as_json)


@command("unwatch", memory)
def unwatch(host: HostName, person: PersonName = ME, as_json: AsJson = False) -> None:
    """Stop reading an agent's own memory. What was found stays in Signoff."""
    from bridge.own_memories import watches
    from bridge.own_memories.hosts import notebook_of
    from foundation.audit.actors import CLI
    from foundation.people import directory

    label, owner = notebook_of(host).label, directory.find_person(person)
    stopped = owner is not None and watches.stop(person=owner, host=host, actor=CLI)
    text = f"The memory of {label} is {'no longer' if stopped else 'not'} watched."
    show({"host": host, "watched": False}, text, as_json)


@command("status", memory)
def status(person: PersonName = ME, as_json: AsJson = False) -> None:
    """Look now, and list the entries that you turned down and an agent still has."""
    from bridge.own_memories import removals, watcher
    from bridge.own_memories.models import Removal, Watch
    from foundation.people import directory

    if owner := directory.find_person(person):
        watcher.look(owner)
        finish_jobs("Checking")
    watched = sorted(Watch.objects.filter(person=owner).values_list("host", flat=True))
    unwanted = [
        {"id": entry.item_id, "path": entry.source.path, "line": entry.line}
        for entry in (removals.unwanted(owner.pk) if owner else ())
    ]
    taken = [
        {"id": each.item_id, "path": each.path} for each in Removal.objects.filter(person=owner)
    ]
    lines = [
        f"Watched: {', '.join(watched) or 'none'}",
        *(
            f"{each['id']}  turned down, still in {each['path']}:{each['line']}"
            for each in unwanted
        ),
        *(f"{each['id']}  taken out of {each['path']}" for each in taken),
    ]
    show({"watched": watched, "unwanted": unwanted, "taken_out": taken}, "\n".join(lines), as_json)


@command("take-out", memory)
def take_out(id: str, as_json: AsJson = False) -> None:
    """Take an entry that you turned down out of the agent's own file."""
    from bridge.own_memories import removals

    _change(removals.take_out, id, "Taken out of", as_json)


@command("put-back", memory)
def put_back(id: str, as_json: AsJson = False) -> None:
    """Put an entry that was taken out back in its file."""
    from bridge.own_memories import removals

    _change(removals.put_back, id, "Put back in", as_json)


def mention_unwanted(items: "Sequence[Item]") -> None:
    from bridge.own_memories import removals
    from bridge.own_memories.hosts import NOTEBOOKS

    for person_id in dict.fromkeys(item.person_id for item in items):
        for entry in removals.unwanted(person_id).filter(item__in=items):
            note(
                f"{NOTEBOOKS[entry.source.host].label} still has it in {entry.source.path}. "
                f"To take it out: signoff memory take-out {entry.item_id}"
            )


def _change(change: "Callable[..., list[Removal]]", id: str, done: str, as_json: bool) -> None:
    from foundation.audit.actors import CLI
    from learning.review.listing import find_item

    item = find_item(id)
    paths = sorted({removal.path for removal in change(item=item, actor=CLI)})
    finish_jobs("Delivering")
    show({"id": item.pk, "paths": paths}, "\n".join(f"{done} {path}" for path in paths), as_json)
