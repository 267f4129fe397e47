from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from signoff.cli import choices
from signoff.cli.base import AsJson, PersonName, command, note, show, subcommands
from signoff.cli.choices import ME

if TYPE_CHECKING:
    from scenarios.models import RoleDecision

group = subcommands("decision", "Record decisions made in a role, and their results.")


@command("record", group)
def record(
    role: str,
    text: str,
    reasoning: Annotated[str, typer.Option(help="Why it was decided.")],
    check_at: Annotated[datetime | None, typer.Option(help="When to check it.")] = None,
    relied_on: Annotated[list[str] | None, typer.Option(help="An item that it followed.")] = None,
    person: PersonName = ME,
    as_json: AsJson = False,
) -> None:
    """Record a decision, to be checked against its result later."""
    from foundation.audit.actors import CLI
    from foundation.people import directory
    from learning.review.listing import find_item
    from scenarios.reflection import role_decisions

    decision = role_decisions.record_decision(
        person=directory.ensure_person(person),
        role=role,
        text=text,
        reasoning=reasoning,
        check_at=check_at,
        relied_on=[find_item(reference) for reference in relied_on or ()],
        actor=CLI,
    )
    show(role_decisions.decision_json(decision), _line(decision), as_json)


@command("result", group)
def result(
    id: str,
    text: Annotated[str, typer.Argument(help="What happened.")],
    right: Annotated[bool | None, typer.Option("--right/--wrong", help="If you can tell.")] = None,
    as_json: AsJson = False,
) -> None:
    """Report how a decision turned out."""
    from foundation.audit.actors import CLI
    from scenarios.models import RoleDecision
    from scenarios.reflection import role_decisions

    decision = role_decisions.find_decision(id, RoleDecision.objects.all())
    decision = role_decisions.report_result(decision=decision, result=text, right=right, actor=CLI)
    show(role_decisions.decision_json(decision), _line(decision), as_json)


@command("judge", group)
def judge(
    id: str,
    miss: Annotated[
        choices.Miss | None, typer.Option(help="Its class. Leave it out if it was right.")
    ] = None,
    lesson: Annotated[str, typer.Option(help="For a logic error or missing data.")] = "",
    as_json: AsJson = False,
) -> None:
    """Give your own verdict on a decision that has its result."""
    from foundation.audit.actors import CLI
    from scenarios.models import RoleDecision
    from scenarios.reflection import role_decisions, stages

    decision = stages.conclude(
        decision=role_decisions.find_decision(id, RoleDecision.objects.all()),
        right=miss is None,
        miss=miss.value if miss else "",
        lesson=lesson,
        actor=CLI,
    )
    show(role_decisions.decision_json(decision), _line(decision), as_json)


@command("list", group)
def list_decisions(role: str = "", person: PersonName = ME, as_json: AsJson = False) -> None:
    """List decisions."""
    from foundation.people import directory
    from scenarios.reflection import role_decisions

    found = list(role_decisions.decisions_of(directory.find_person(person), role))
    _show(found, "No decisions. `signoff decision record` adds one.", as_json)


@command("reflect")
def reflect(role: str, person: PersonName = ME, as_json: AsJson = False) -> None:
    """Judge the role's decisions that have a result, due or not, and draw their lessons."""
    from foundation.people import directory
    from scenarios.models import Stage
    from scenarios.reflection import role_decisions, stages

    decisions = role_decisions.decisions_of(directory.find_person(person), role)
    if not decisions.exists():
        note(f"No decision is recorded under “{role}”. `signoff decision list` shows the roles.")
    judged = [stages.reflect(each) for each in decisions.filter(stage__in=stages.UNJUDGED)]
    _show(judged, "No decision has a result that waits for reflection.", as_json)
    asking = [decision for decision in judged if decision.stage == Stage.ASKING]
    for cause in {decision.remark for decision in asking} - {""}:
        note(f"Warning: {cause}")
    if asking:
        note("Some need your verdict: open the Decisions page, or run `signoff decision judge`.")


def _show(decisions: "list[RoleDecision]", empty: str, as_json: bool) -> None:
    from scenarios.reflection import role_decisions

    shapes = [role_decisions.decision_json(decision) for decision in decisions]
    show(shapes, "\n".join(map(_line, decisions)) or empty, as_json)


def _line(decision: "RoleDecision") -> str:
    from scenarios.models import Stage

    verdict = decision.miss or ("right" if decision.right else "")
    status = verdict if decision.stage == Stage.DONE else decision.stage
    lesson = f"  (lesson {decision.lesson_id})" if decision.lesson_id else ""
    return (
        f"{decision.pk}  {decision.role}  {status}  {' '.join(decision.text.split())[:80]}{lesson}"
    )
