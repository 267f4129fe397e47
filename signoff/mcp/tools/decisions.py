from datetime import datetime
from typing import Any

from bridge.callers import AgentCaller
from learning.review.kinds import plain_errors
from signoff.api.routes import decisions
from signoff.mcp.registry import tool


@tool()
def record_decision(
    caller: AgentCaller,
    role: str,
    decision: str,
    reasoning: str,
    check_at: datetime | None = None,
    relied_on: list[str] | None = None,
    person: str | None = None,
) -> dict[str, Any]:
    """Record a judgement call whose result will only be known later, so that you can learn from
    it. `role` is the capacity you acted in, such as "reviewer". `check_at` is when the result
    should be known, and `relied_on` the ids of any rules that you followed."""
    with plain_errors():
        body = decisions.NewDecision(
            role=role,
            decision=decision,
            reasoning=reasoning,
            check_at=check_at,
            relied_on=relied_on or [],
            key="",
            person=person,
        )
    return decisions.record(caller, body)


@tool()
def report_decision_result(
    caller: AgentCaller, id: str, result: str, right: bool | None = None, person: str | None = None
) -> dict[str, Any]:
    """Say what happened after a decision that you recorded. Give `right` only if that is plain."""
    with plain_errors():
        body = decisions.DecisionResult(result=result, right=right, person=person)
    return decisions.report(caller, id, body)


@tool(read_only=True)
def list_open_decisions(
    caller: AgentCaller, role: str = "", person: str | None = None
) -> dict[str, Any]:
    """List the decisions that you recorded and whose result you have not reported yet."""
    return {"decisions": decisions.unreported(caller, role, person)}
