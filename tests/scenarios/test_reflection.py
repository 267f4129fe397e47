from datetime import timedelta

import pytest
from django.utils import timezone

from foundation.audit.actors import CLI
from foundation.errors import ConflictError, InvalidError
from foundation.jobs import runner, schedules
from foundation.jobs.models import Job
from foundation.people.agents import ensure_agent
from foundation.tokens.actions import create_token
from learning.review.listing import item_json
from learning.review.models import Item, Scope
from scenarios.methodologies.selection import ranked_methodologies
from scenarios.models import RoleDecision
from scenarios.reflection import role_decisions, stages
from tests.helpers import approve, approved

LESSON = "Check the promotion calendar before reading a jump in sales as a trend."


@pytest.fixture
def decide(person, agent):
    def decide(right=None, agent=agent, **fields):
        decision = role_decisions.record_decision(
            person=person,
            agent=agent,
            role="Buyer",
            text="Order 200 more lamps",
            reasoning="Sales doubled last week",
            actor=CLI,
            **fields,
        )
        return role_decisions.report_result(
            decision=decision, result="12 sold", right=right, actor=CLI
        )

    return decide


def test_with_no_llm_the_page_asks_and_the_lesson_is_for_that_role_alone(decide, cli, web, person):
    decision = decide(right=False)
    assert [each["stage"] for each in cli.json("reflect", "buyer")] == ["asking"]
    assert "How did it turn out?" in web.get("/decisions/").text
    web.post(f"/decisions/{decision.pk}/verdict/", {"verdict": "missing_data", "lesson": LESSON})
    lesson = Item.objects.get()
    assert (lesson.state, lesson.attention, lesson.head.title) == ("pending", "new", LESSON)
    assert "Sales doubled last week" in web.get(lesson.get_absolute_url()).text
    approve(lesson)
    given = {
        role: len(ranked_methodologies(person=person, scope=Scope(), role=role, unproven=True))
        for role in ("", "seller", "BUYER")
    }
    assert given == {"": 0, "seller": 0, "BUYER": 1}


@pytest.mark.parametrize("miss", ["exogenous", "variance"])
def test_bad_luck_teaches_nothing(miss, decide, llm):
    with pytest.raises(InvalidError, match="Only a logic error or missing data"):
        stages.conclude(decision=decide(), right=False, miss=miss, lesson=LESSON, actor=CLI)
    llm.say({"reason": "A strike closed the port.", "right": False, "miss": miss})
    decision = stages.reflect(decide())
    assert (decision.stage, decision.miss, len(llm.requests)) == ("done", miss, 1)
    assert not Item.objects.exists()


@pytest.mark.parametrize("miss", ["logic_error", "missing_data"])
def test_the_llm_judges_first_and_then_draws_the_lesson(miss, decide, llm):
    llm.say({"reason": "It was a promotion.", "right": False, "miss": miss})
    llm.say({"lesson": LESSON, "domain": "retail"})
    lesson = stages.reflect(decide()).lesson
    assert (lesson.state, lesson.head.text) == ("pending", f"{LESSON}\nDomain: retail\nRole: buyer")


def test_a_paused_persons_decision_is_not_sent_to_the_llm(decide, llm):
    decision = decide()
    decision.person.paused = True
    assert (stages.reflect(decision).stage, llm.requests) == ("asking", [])


def test_a_failing_llm_leaves_the_decision_to_a_person_with_the_cause(decide, llm):
    llm.say({"reason": "It was a promotion.", "right": False, "miss": "logic_error"})
    llm.play(401)
    decision = stages.reflect(decide())
    assert (decision.stage, decision.miss) == ("asking", "logic_error")
    assert "could not finish" in decision.remark


def test_a_decision_is_judged_when_due_if_its_agent_reflects(decide, time_machine):
    tomorrow = timezone.now() + timedelta(days=1)
    mine = decide(right=True, check_at=tomorrow)
    theirs = decide(right=True, check_at=tomorrow, agent=ensure_agent(name="off", actor=CLI)[0])

    def stages_after(hours):
        time_machine.move_to(timezone.now() + timedelta(hours=hours))
        schedules.tick()
        while runner.run_next(Job.objects.filter(name__startswith="reflection.")):
            pass
        return [RoleDecision.objects.get(pk=each.pk).stage for each in (mine, theirs)]

    assert stages_after(0) == stages_after(23) == ["reported", "reported"]
    assert stages_after(2) == ["done", "reported"]


def test_a_verdict_counts_once_for_the_rules_that_were_followed(decide, person):
    rule = approved(person, "methodology", "A doubling of sales lasts a month.")
    decision = decide(relied_on=[rule])
    stages.conclude(decision=decision, right=False, miss="variance", actor=CLI)
    stages.conclude(decision=decide(relied_on=[rule]), right=False, miss="exogenous", actor=CLI)
    with pytest.raises(ConflictError):
        stages.conclude(decision=decision, right=True, actor=CLI)
    assert item_json(rule)["trust"] == {"uses": 1, "successes": 0, "lower_bound": 0.0}


def test_an_agent_records_and_reports_only_its_own_decisions(client, agent):
    def caller(agent):
        headers = {"Authorization": f"Bearer {create_token(actor=CLI, agent=agent)[1]}"}
        options = {"content_type": "application/json", "headers": headers}
        return lambda path, body=None: (client.post if body else client.get)(
            f"/api/v1{path}", body, **options
        )

    call, other = caller(agent), caller(ensure_agent(name="other", actor=CLI)[0])
    body = {"role": "buyer", "decision": "Order more", "reasoning": "Sales are up", "key": "k"}
    (id,) = {call("/decisions", body).json()["id"] for _ in range(2)}
    assert [each["id"] for each in call("/decisions?role=buyer").json()] == [id]
    assert other("/decisions").json() == []
    assert other(f"/decisions/{id}/result", {"result": "Sold out"}).status_code == 404
    assert call(f"/decisions/{id}/result", {"result": "Sold out"}).json()["stage"] == "reported"
    assert call("/decisions").json() == []


def test_another_member_sees_no_decisions(decide, sign_in):
    decision, web = decide(), sign_in("ana", "member")
    assert "more lamps" not in web.get("/decisions/?stage=reported").text
    assert web.post(f"/decisions/{decision.pk}/verdict/", {"verdict": "right"}).status_code == 404
