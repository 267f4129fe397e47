"""Reflection. Stage one judges a decision, and stage two draws a lesson from an avoidable miss.

They are apart so that bad luck never becomes a rule. Whatever the LLM can't do, a person is asked.
"""

from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Literal

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from pydantic import BaseModel

from foundation.audit.actors import SYSTEM, Actor
from foundation.audit.log import Action
from foundation.errors import ConflictError, InvalidError
from foundation.jobs import schedules
from foundation.jobs.models import Job, Queue
from foundation.jobs.queue import job
from foundation.people.directory import lock
from foundation.people.models import learns_any
from learning.llm.ask import LlmError, Prompt, ask, is_configured
from learning.llm.waiting_jobs import when_possible
from learning.review import proposals
from learning.review.drafts import Draft, Source
from learning.review.kinds import plain_errors
from learning.review.models import Item
from learning.study.jobs import take_over
from learning.trust import outcomes
from learning.trust.models import Via
from learning.trust.wilson import Tally
from scenarios import loops
from scenarios.methodologies.methodology import Methodology
from scenarios.models import Miss, RoleDecision, Stage

JUDGE = Prompt(Path(__file__).with_name("judge_decision.txt"))
DRAW = Prompt(Path(__file__).with_name("draw_lesson.txt"))
AVOIDABLE = (Miss.LOGIC_ERROR, Miss.MISSING_DATA)
UNJUDGED = (Stage.REPORTED, Stage.ASKING)

JUDGED = Action("decision.judged", gettext_lazy("Judged a decision"))


class Verdict(BaseModel):
    reason: str
    right: bool
    miss: Literal["none", "logic_error", "missing_data", "exogenous", "variance"]


class Lesson(BaseModel):
    lesson: str
    domain: str


def reflect(decision: RoleDecision) -> RoleDecision:
    """Take a decision that has its result as far as can be done without a person."""
    if decision.right:
        return conclude(decision=decision, right=True, actor=SYSTEM)
    if decision.person.paused or not is_configured():
        return _ask_person(decision, "")
    try:
        if not decision.miss:
            verdict = ask(JUDGE, _facts(decision), Verdict, max_tokens=300).value
            decision.right = verdict.right and decision.right is None
            decision.miss = "" if decision.right or verdict.miss == "none" else verdict.miss
            decision.remark = verdict.reason
        drawn = Lesson(lesson="", domain="")
        if decision.miss in AVOIDABLE:
            drawn = ask(DRAW, _facts(decision), Lesson, max_tokens=300).value
        return conclude(
            decision=decision,
            right=bool(decision.right),
            miss=decision.miss,
            lesson=drawn.lesson,
            domain=drawn.domain,
            remark=decision.remark,
            actor=SYSTEM,
        )
    except (LlmError, InvalidError) as error:
        return _ask_person(decision, _("The LLM could not finish this: %s") % error)


@transaction.atomic
def conclude(
    *,
    decision: RoleDecision,
    right: bool,
    actor: Actor,
    miss: str = "",
    lesson: str = "",
    domain: str = "",
    remark: str = "",
) -> RoleDecision:
    miss = "" if right else miss
    if not right and miss not in Miss.values:
        raise InvalidError(_("A miss needs its class: %s.") % ", ".join(Miss.values))
    if lesson.strip() and miss not in AVOIDABLE:
        raise InvalidError(
            _("Only a logic error or missing data teaches a lesson. Leave the lesson empty.")
        )
    decision = _taken(decision)
    if decision.stage not in UNJUDGED:
        if not actor.is_person:
            return decision
        raise ConflictError(_("This decision has no result yet, or has been judged already."))
    decision.right, decision.miss, decision.remark = right, miss, remark
    decision.stage = Stage.DONE
    if lesson.strip():
        decision.lesson = _propose(decision, lesson, domain, actor)
    decision.save()
    JUDGED.record(actor, person=decision.person_id, decision=decision.pk, verdict=miss or "right")
    # An outside event says nothing about the rules that the decision followed.
    for item in decision.relied_on.all() if miss != Miss.EXOGENOUS else ():
        key = f"decision:{decision.pk}"
        outcomes.count(item=item, tally=Tally(right, 1), via=Via.DECISION, key=key, actor=actor)
    return decision


def _facts(decision: RoleDecision) -> dict[str, object]:
    known = {"right": decision.right, "miss": decision.miss or None}
    return {
        "role": decision.role,
        "decision": decision.text,
        "reasoning": decision.reasoning,
        "result": decision.result,
        **{name: value for name, value in known.items() if value is not None},
    }


def _taken(decision: RoleDecision) -> RoleDecision:
    lock(decision.person_id)
    return RoleDecision.objects.get(pk=decision.pk)


@transaction.atomic
def _ask_person(decision: RoleDecision, cause: str) -> RoleDecision:
    """What stage one found is kept, so neither a person nor a retry has to find it again."""
    now = _taken(decision)
    if now.stage in UNJUDGED:
        now.stage, now.right, now.miss, now.remark = (
            Stage.ASKING,
            decision.right,
            decision.miss,
            cause,
        )
        now.save()
    return now


def _propose(decision: RoleDecision, lesson: str, domain: str, actor: Actor) -> Item | None:
    with plain_errors({"text": _("Lesson")}):
        rule = Methodology(text=lesson, domain=domain[:64], role=decision.role)
    draft = Draft(
        kind="methodology",
        payload=rule,
        source=Source.DECISION,
        agent_id=decision.agent_id,
        summary=_("from a missed decision"),
    )
    with suppress(ConflictError):
        return proposals.propose(person=decision.person, draft=draft, actor=actor).item
    return None


@job("reflection.reflect", gettext_lazy("Reflect on a decision"), queue=Queue.LLM)
def _reflect(run: Job, *, decision: str) -> str | None:
    found = RoleDecision.objects.filter(pk=decision, stage=Stage.REPORTED).first()
    with when_possible(run):
        if found and reflect(found).stage == Stage.ASKING:
            return _("It waits for a person on the Decisions page.")
    return None


def enqueue_due(decisions: QuerySet[RoleDecision]) -> None:
    due = decisions.filter(
        Q(agent=None) | learns_any(loops.REFLECTION),
        stage=Stage.REPORTED,
        check_at__lte=timezone.now(),
        person__paused=False,
    )
    for pk, person_id in due.values_list("pk", "person"):
        _reflect.enqueue(person_id, decision=pk)


@schedules.every(timedelta(minutes=15))
@job("reflection.sweep", gettext_lazy("Look for decisions that are due"))
def _sweep(run: Job) -> None:
    enqueue_due(RoleDecision.objects.all())


take_over("methodologies.extract")
