from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from foundation.errors import SignoffError
from signoff.cli.base import (
    AsJson,
    PersonName,
    Yes,
    command,
    confirm,
    counted,
    finish_jobs,
    load_django,
    note,
    show,
)
from signoff.cli.choices import ME
from signoff.cli.notebooks import mention_unwanted
from signoff.cli.places import place_given
from signoff.cli.targets import mention_missing_targets

if TYPE_CHECKING:
    from foundation.audit.log import Action
    from learning.review.models import Item

Ids = Annotated[list[str], typer.Argument(metavar="ID...", help="Ids, or their first characters.")]
SeenRevision = Annotated[
    int | None, typer.Option("--revision", help="Refuse unless it is at this revision.")
]


def _known(parameter: typer.CallbackParam, value: str) -> str:
    """A kind or a state that does not exist is wrong usage."""
    if not value:
        return value
    load_django()

    from learning.review.listing import matching
    from learning.review.models import Item

    try:
        matching(Item.objects.none(), **{str(parameter.name): value})
    except SignoffError as error:
        raise typer.BadParameter(str(error)) from None
    return value


@command("items")
def items(
    kind: Annotated[str, typer.Option(help="Only this kind.", callback=_known)] = "",
    state: Annotated[str, typer.Option(help="Only this state.", callback=_known)] = "",
    waiting: Annotated[bool, typer.Option("--waiting", help="Only what is in the inbox.")] = False,
    pool: Annotated[str, typer.Option(metavar="AGENT", help="What it serves to everyone.")] = "",
    person: PersonName = ME,
    as_json: AsJson = False,
) -> None:
    """List items."""
    from foundation.people import directory
    from foundation.people.agents import get_agent
    from learning.review.listing import matching
    from learning.review.models import Item

    owner = directory.pool_of(get_agent(pool)) if pool else directory.find_person(person)
    found = matching(Item.objects.filter(person=owner), kind=kind, state=state)
    found = found.exclude(attention="") if waiting else found
    _show(
        list(found.select_related("head")), as_json, "No items. `signoff import PATH` finds some."
    )


@command("show")
def show_item(id: str, as_json: AsJson = False) -> None:
    """Show an item whole, with its evidence."""
    from learning.review.listing import find_item, item_json

    item = find_item(id)
    show(item_json(item), _whole(item), as_json)


@command("add", takes_text=True)
def add(
    kind: Annotated[str, typer.Argument(help="fact, preference, skill, …", callback=_known)],
    text: str,
    project: Annotated[str, typer.Option(help="Only for this project: a name or folder.")] = "",
    person: PersonName = ME,
    as_json: AsJson = False,
) -> None:
    """Propose an item in your own words. It waits for approval like any other."""
    from conversations.projects import ensure_project
    from foundation.audit.actors import CLI
    from foundation.people import directory
    from learning.review import proposals
    from learning.review.kinds import kind_named
    from learning.review.listing import item_json
    from learning.review.models import Scope

    kind_named(kind).parse(text)
    owner = directory.ensure_person(person)
    place = ensure_project(owner, place_given(owner, project)) if project else None
    scope = Scope(project_id=place.pk if place else None)
    item = proposals.add(person=owner, kind=kind, text=text, actor=CLI, scope=scope)
    show(item_json(item), _line(item), as_json)


@command("approve")
def approve(
    ids: Ids, yes: Yes = False, revision: SeenRevision = None, as_json: AsJson = False
) -> None:
    """Approve items, and deliver them."""
    from learning.review import audit_actions, decisions
    from learning.review.listing import find_item

    found = [find_item(reference) for reference in ids]
    for item in () if yes else found:
        note(_whole(item))
        confirm("Approve it?", yes)
    _decide(decisions.approve, audit_actions.APPROVED, found, revision, as_json)


def _declare(name: str, help: str) -> None:
    def run(
        ids: Ids, revision: SeenRevision = None, yes: Yes = False, as_json: AsJson = False
    ) -> None:
        from learning.review.listing import find_item

        decide, action = _decision(name)
        _decide(decide, action, [find_item(reference) for reference in ids], revision, as_json)

    run.__doc__ = help
    command(name)(run)


def _decision(name: str) -> tuple[Callable[..., "Item"], "Action"]:
    from learning.review import audit_actions, decisions

    known: dict[str, tuple[Callable[..., Item], Action]] = {
        "reject": (decisions.reject, audit_actions.REJECTED),
        "retire": (decisions.retire, audit_actions.RETIRED),
        "reinstate": (decisions.restore, audit_actions.RESTORED),
        "trial": (decisions.start_trial, audit_actions.TRIED),
        "pin": (decisions.pin, audit_actions.PINNED),
    }
    return known[name]


_declare("reject", "Reject items, for good.")
_declare("retire", "Stop serving approved items.")
_declare("reinstate", "Bring back items that were set aside.")
_declare("trial", "Let scenarios be tried.")
_declare("pin", "Pin items so that they never age, or unpin them.")


@command("share")
def share(
    id: str,
    agent: Annotated[str, typer.Option(help="An agent that learns across people.")],
    as_json: AsJson = False,
) -> None:
    """Propose a copy of one person's approved item for everyone who talks to an agent."""
    from foundation.audit.actors import CLI
    from foundation.people.agents import get_agent
    from learning.review import shares
    from learning.review.listing import find_item, item_json

    copy = shares.share(item=find_item(id), agent=get_agent(agent), actor=CLI)
    show(item_json(copy), _line(copy), as_json)


@command("undo")
def undo_last(as_json: AsJson = False) -> None:
    """Take back the last decision."""
    from foundation.audit.actors import CLI
    from learning.review import undo

    decision = undo.last_act(CLI)
    undoable = undo.Undoable.of(decision)
    changed = undo.undo(actor=CLI, decision=decision)
    if undoable and not as_json:
        note(f"Undone: {undoable.words}")
    _show_changed(changed, as_json)
    if kept := [item.pk for item in undo.left_alone(decision, changed)]:
        note(f"Changed since, and so left as they are: {', '.join(kept)}.")


@command("erase")
def erase(ids: Ids, yes: Yes = False, as_json: AsJson = False) -> None:
    """Erase items for good, and blank what they quoted in the stored conversations."""
    from foundation.audit.actors import CLI
    from learning.review import item_erasure
    from learning.review.listing import find_item

    found = list({find_item(reference) for reference in ids})
    for other in item_erasure.going_with(*found):
        note(f"Erased with it: {_line(other)}")
    confirm(f"Erase {counted(len(found), 'item')}? This can't be undone.", yes)
    count = item_erasure.erase(items=found, actor=CLI)
    show({"erased": count}, f"Erased {counted(count, 'item')}.", as_json)


def _decide(
    decide: "Callable[..., Item]",
    action: "Action",
    found: "list[Item]",
    revision: int | None,
    as_json: bool,
) -> None:
    """All or nothing, and undone as one."""
    from foundation.audit.actors import CLI
    from learning.review.changes import deciding

    decided = []
    with deciding(CLI, action) as step:
        for item in dict.fromkeys(found):
            seen = item.head.number if revision is None else revision
            try:
                decided.append(decide(item=item, revision=seen, actor=CLI, within=step))
            except SignoffError as error:
                if len(found) == 1:
                    raise
                raise SignoffError(f"{item.pk}: {error} No item was changed.") from error
    _show_changed([*decided, *step.items], as_json)


def _show_changed(changed: "Sequence[Item]", as_json: bool) -> None:
    """After their jobs, so that it shows where they went."""
    finish_jobs()
    _show(list(dict.fromkeys(changed)), as_json)
    mention_missing_targets(changed)
    mention_unwanted(changed)


def _show(found: "Sequence[Item]", as_json: bool, nothing: str = "") -> None:
    from learning.review.listing import items_json

    if as_json:
        show(items_json(found), "", as_json)
    else:
        show(None, "\n".join(map(_line, found)) or nothing, as_json)


def _line(item: "Item") -> str:
    marks = [*item.current.flags, *(["an edit waits"] if item.current != item.head else [])]
    flags = f"  [{', '.join(marks)}]" if marks else ""
    return f"{item.pk}  {item.kind:<11} {item.state:<11} {item.current.title}{flags}"


def _whole(item: "Item") -> str:
    from learning.review.listing import item_json

    shape = item_json(item)
    where = ", ".join(filter(None, (shape["project"], shape["agent"]))) or "everywhere"
    current, is_edited = item.current, item.current != item.head
    state = "not approved" if is_edited else item.state
    stays = f"Revision {current.number} is {item.state}: {current.title} ({current.scope_in_words})"
    return "\n".join(
        [
            f"{item.kind} {item.pk}, revision {item.head.number}, {state}, for {where}\n",
            item.head.text + "\n",
            *([stays] if is_edited else []),
            *(f"Replaces: {old.current.title}" for old in item.replaces.all()),
            *(f"Flagged: {found.label}" for found in item.spec.findings(item.head.payload)),
            *(f"{piece['conversation']}: “{piece['quote']}”" for piece in shape["evidence"]),
            *([] if shape["evidence"] else [f"No quote. Source: {item.origin or item.source}"]),
        ]
    )
