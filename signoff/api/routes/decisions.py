"""Decisions that an agent makes in a role, for reflection."""

from datetime import datetime
from typing import Any

from ninja import Router, Status
from pydantic import BaseModel, Field

from bridge.callers import AgentCaller
from scenarios.models import RoleDecision, Stage
from scenarios.reflection import role_decisions
from signoff.api import shapes
from signoff.api.auth import AgentRequest

router = Router(tags=["Reflection"])


class NewDecision(BaseModel):
    role: str = Field(min_length=1, max_length=role_decisions.LONGEST_ROLE)
    decision: str = Field(min_length=1, max_length=role_decisions.LONGEST_TEXT)
    reasoning: str = Field(min_length=1, max_length=role_decisions.LONGEST_TEXT)
    check_at: datetime | None = Field(None, description="When to check it. Default: in a week.")
    relied_on: list[str] = Field([], max_length=20, description="Ids of items that it followed.")
    key: str = Field("", max_length=256, description="A repeat with this key records nothing.")
    person: shapes.PersonName = None


class DecisionResult(BaseModel):
    result: str = Field(min_length=1, max_length=role_decisions.LONGEST_TEXT)
    right: bool | None = Field(None, description="Whether it was right, if that is plain.")
    person: shapes.PersonName = None


class Decision(shapes.Open):
    id: str
    role: str
    stage: str
    right: bool | None
    miss: str | None
    lesson: str | None


@router.post("/decisions", response={201: Decision})
def record_decision(request: AgentRequest, body: NewDecision) -> Status[dict[str, Any]]:
    """Record a decision under a role, with its reasoning and when to check it."""
    return Status(201, record(request.auth, body))


@router.post("/decisions/{id}/result", response=Decision)
def report_decision_result(request: AgentRequest, id: str, body: DecisionResult) -> dict[str, Any]:
    """Report what happened. The decision is judged once it is due."""
    return report(request.auth, id, body)


@router.get("/decisions", response=list[Decision])
def list_open_decisions(
    request: AgentRequest, role: str = "", person: str = ""
) -> list[dict[str, Any]]:
    """This agent's decisions that still lack a result, the first due first."""
    return unreported(request.auth, role, person)


def record(caller: AgentCaller, body: NewDecision) -> dict[str, Any]:
    relied_on = [caller.item(pk) for pk in body.relied_on]
    decision = role_decisions.record_decision(
        person=caller.ensure_person(body.person),
        agent=caller.agent,
        role=body.role,
        text=body.decision,
        reasoning=body.reasoning,
        check_at=body.check_at,
        relied_on=relied_on,
        key=body.key,
        actor=caller.actor,
    )
    return role_decisions.decision_json(decision)


def report(caller: AgentCaller, id: str, body: DecisionResult) -> dict[str, Any]:
    own = RoleDecision.objects.filter(person=caller.find_person(body.person), agent=caller.agent)
    decision = role_decisions.report_result(
        decision=role_decisions.find_decision(id, own),
        result=body.result,
        right=body.right,
        actor=caller.actor,
    )
    return role_decisions.decision_json(decision)


def unreported(caller: AgentCaller, role: str, person: str | None) -> list[dict[str, Any]]:
    found = role_decisions.decisions_of(caller.find_person(person), role)
    waiting = found.filter(agent=caller.agent, stage=Stage.OPEN).order_by("check_at")
    return [role_decisions.decision_json(decision) for decision in waiting[:100]]
