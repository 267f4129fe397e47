import pytest
from django.urls import reverse

from foundation.audit.actors import CLI, Actor, ActorKind
from foundation.errors import ConflictError, InvalidError
from learning.review import decisions, proposals, revisions
from learning.review.listing import item_json
from learning.review.models import Item, Scope
from learning.trust import outcomes
from learning.trust.models import Via
from learning.trust.wilson import Tally
from scenarios.methodologies.expressions import Expression
from scenarios.methodologies.lint import lint
from scenarios.methodologies.selection import ranked_methodologies
from tests.helpers import approve, approved, pending

RSI = "RSI above 70 means overbought\nDomain: trading\nCondition: rsi > 70\nPrediction: change < 0"


def backtested(item, successes, uses):
    tally = Tally(successes, uses)
    return outcomes.count(item=item, tally=tally, via=Via.BACKTEST, key=str(tally), actor=CLI)


def served(person, **options):
    return [found.item for found in ranked_methodologies(person=person, scope=Scope(), **options)]


@pytest.mark.parametrize(
    ("source", "holds"),
    [
        ("RSI > 70 AND NOT halted", True),
        ("trend = “Up” && 70 < rsi <= 75", True),
        ("trend in ['down', 'flat'] or halted == 'yes'", False),
        ("abs(price.change) / 2 ≥ 1", True),
    ],
)
def test_expressions_read_as_people_write_them(source, holds):
    case = {"rsi": 75.0, "halted": False, "trend": "up", "price_change": -2.0}
    assert Expression(source).holds(case) is holds


@pytest.mark.parametrize(
    "source",
    [
        "__import__('os')",
        "a.__class__ == 1",
        "a ** 99 > 1",
        "[x for x in a]",
        "a[0]",
        "a >",
        "1 < 2",
        "a + 1",
    ],
)
def test_anything_outside_the_small_language_is_refused(source):
    with pytest.raises(InvalidError, match="Write it like"):
        Expression(source)


def test_an_approved_rule_is_given_only_to_an_agent_that_asks_for_unproven_ones(person):
    item = pending(person, "methodology", RSI)
    assert served(person, unproven=True) == []
    item = approve(item)
    assert (item.state, served(person), served(person, unproven=True)) == (
        "quarantined",
        [],
        [item],
    )
    backtested(item, 0, 10)
    assert served(person, unproven=True) == []


def test_a_rule_proven_before_its_approval_graduates_only_after_it(person, run_jobs):
    item = backtested(pending(person, "methodology", RSI), 20, 20)
    assert item.state == "pending"
    approve(item)
    run_jobs()
    assert served(person) == [item]


def test_rules_are_ordered_by_tier_then_boost_then_relevance(person, model):
    texts = [
        "A flaky test passes on a rerun",
        "Slow tests are often the flaky ones",
        "Rerunning a flaky test makes it pass",
        "Sourdough rises faster in a warm kitchen",
    ]
    near, far, unproven, unrelated = (approved(person, "methodology", text) for text in texts)
    for item in (near, far, unrelated):
        backtested(item, 10, 10)
    options = {"query": "will this flaky test pass on a rerun?", "unproven": True}
    assert served(person, **options) == [near, far, unproven]
    assert served(person, **options, boosts={far.pk: 1.1, unproven.pk: 9}) == [far, near, unproven]


def test_a_new_claim_must_be_proven_anew_and_new_wording_need_not(person):
    item = backtested(approved(person, "methodology", RSI), 10, 10)

    def edit(item, old, new):
        payload = item.spec.parse(item.head.text.replace(old, new))
        return approve(revisions.revise(item=item, payload=payload, actor=CLI))

    item = edit(item, "means", "signals")
    assert (item.state, item_json(item)["trust"]["uses"]) == ("active", 10)
    item = edit(item, "rsi > 70", "rsi > 50")
    assert (item.state, item_json(item)["trust"]["uses"]) == ("quarantined", 0)


def test_an_agent_cannot_bring_a_rejected_rule_back_in_other_words(person):
    item = pending(person, "methodology", "A flaky test passes on a rerun.")
    decisions.reject(item=item, revision=1, actor=CLI)
    with pytest.raises(ConflictError, match="rejected"):
        text, agent = "Flaky tests pass on a rerun", Actor(ActorKind.AGENT, "a")
        proposals.add(person=person, kind="methodology", text=text, actor=agent)


@pytest.mark.parametrize(
    ("second", "faults"),
    [
        ("High RSI falls\nCondition: not 70 >= RSI\nPrediction: 0 > change", ["duplicate"]),
        ("Very high RSI rises\nCondition: rsi > 80\nPrediction: change > 0", ["contradiction"]),
        ("RSI above 70 does not mean overbought", ["contradiction"]),
        ("Low RSI rises\nCondition: rsi < 30\nPrediction: change > 0", []),
        ("Heavy volume rises\nCondition: volume > 9\nPrediction: change > 0", []),
        ("High RSI rises\nDomain: sport\nCondition: rsi > 70\nPrediction: change > 0", []),
        ("Never applies here\nCondition: a > 2 and a < 1\nPrediction: b", ["malformed"]),
        ("Cannot ever fail\nCondition: a > 2\nPrediction: a > 1", ["malformed"]),
        ("Predicts no result\nCondition: a > 2", ["malformed"]),
    ],
)
def test_the_lint_names_faulty_rules_and_only_those(person, second, faults):
    pending(person, "methodology", RSI)
    pending(person, "methodology", second)
    assert [complaint.fault for complaint in lint(Item.objects.all())] == faults


def test_the_lint_is_on_the_page_and_the_command_line(person, web, cli):
    item = pending(person, "methodology", "Cannot ever fail\nCondition: a > 2\nPrediction: a > 1")
    assert "can never fail" in web.get(reverse("kind", args=["methodology"])).text
    result = cli("lint")
    assert (result.exit_code, item.pk in result.stdout) == (1, True)


def test_the_llm_finds_stated_rules_and_code_checks_its_quotes(llm, converse, run_jobs):
    said = "a full cache usually means slow builds"
    rule = {"kind": "methodology", "title": "ci", "condition": "cache is full!", "stated": True}
    real = {**rule, "quotes": [said], "text": "A full cache means slow builds."}
    invented = {**rule, "quotes": ["never said"], "text": "Fridays break builds."}
    llm.say({"notes": [real, invented]})
    converse("What now?")
    converse(f"Odd, {said}.")
    run_jobs()
    (item,) = Item.objects.filter(kind="methodology")
    assert item.head.text == "A full cache means slow builds.\nDomain: ci"
    assert item.evidence.get().quote == said
