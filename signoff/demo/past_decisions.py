"""What the demo's person and agent did with the proposals, so that every state has an example."""

from django.utils import timezone

from features.dream.runs import dream_now
from foundation.audit.actors import Actor, ActorKind
from foundation.people.models import Agent, Person
from learning.review import automatic, decisions, proposals
from learning.review.models import Item
from learning.review.states import State
from learning.trust.outcomes import record_outcome
from scenarios import library
from scenarios.reflection.role_decisions import record_decision, report_result
from signoff.demo import follow_through

TRIAL_RESULTS = "++++-++++++-++"
PROVEN_RULE = "A test that fails only in CI passes on a rerun."
UNPROVEN_RULE = "A dependency's patch release is safe to merge unread."
OLD_LESSON = "Clear the image cache before you rebuild the blog."


def first_review(person: Person, agent: Agent, actor: Actor) -> None:
    for item in Item.objects.filter(person=person, state=State.PENDING).order_by("created_at"):
        if item.kind == "scenario":
            decisions.start_trial(item=item, revision=item.head.number, actor=actor)
        elif "cats" in item.head.text:
            decisions.reject(item=item, revision=item.head.number, actor=actor)
        elif item.spec.quotes_person or _is_in(item, "blog"):
            _approve(item, actor)


def afterwards(person: Person, agent: Agent, actor: Actor) -> None:
    items, as_agent = Item.objects.filter(person=person), Actor(ActorKind.AGENT, agent.pk)

    def proposed(kind: str, text: str) -> Item:
        item = proposals.add(person=person, kind=kind, text=text, actor=as_agent, agent=agent)
        return _approve(item, actor)

    for item in items.filter(kind="fact", state=State.PENDING, replaces__isnull=False):
        _approve(item, actor)
    for item in items.filter(state=State.TRIAL):
        _report(item, TRIAL_RESULTS, as_agent)
    _report(proposed("methodology", PROVEN_RULE), "+++++-+++++", as_agent)
    _report(proposed("methodology", UNPROVEN_RULE), "+-+--", as_agent)
    # Ageing takes weeks, so these two are moved as the curator would move them.
    automatic.move(item=proposed("lesson", OLD_LESSON), to=State.ARCHIVED, reason="unused")
    for item in items.filter(kind="skill", state=State.ACTIVE):
        automatic.move(item=item, to=State.STALE, reason="unused")
    for on in (True, False):
        library.switch(person=person, id=next(iter(library.built_in())), on=on, actor=actor)
    _decide_and_miss(person, agent, as_agent)
    dream_now(person=person, actor=actor)
    follow_through.tell(person, agent, actor)


def _decide_and_miss(person: Person, agent: Agent, as_agent: Actor) -> None:
    decision = record_decision(
        person=person,
        role="release manager",
        text="Ship the coupon fix on Friday afternoon.",
        reasoning="The change is three lines and its tests pass.",
        check_at=timezone.now(),
        actor=as_agent,
        agent=agent,
    )
    result = "Stacked coupons broke, and nobody was there to roll back until Monday."
    report_result(decision=decision, result=result, right=False, actor=as_agent)


def _approve(item: Item, actor: Actor) -> Item:
    return decisions.approve(item=item, revision=item.head.number, actor=actor)


def _report(item: Item, results: str, actor: Actor) -> None:
    for sign in results:
        record_outcome(item=item, result="success" if sign == "+" else "failure", actor=actor)


def _is_in(item: Item, project: str) -> bool:
    return item.project is not None and item.project.name == project
