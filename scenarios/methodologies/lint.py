"""Names the methodologies that are malformed, duplicated or contradictory."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations

from django.db import models
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from foundation.errors import InvalidError
from foundation.text.compare import Comparer, Relation
from learning.review.models import Item, ItemQuerySet
from learning.review.states import LIVE
from scenarios import request_words
from scenarios.methodologies.expressions import Expression
from scenarios.methodologies.logic import truth_table
from scenarios.methodologies.methodology import Methodology


class Fault(models.TextChoices):
    MALFORMED = "malformed", gettext_lazy("Malformed")
    DUPLICATE = "duplicate", gettext_lazy("Duplicate")
    CONTRADICTION = "contradiction", gettext_lazy("Contradiction")


@dataclass(frozen=True)
class Complaint:
    fault: Fault
    items: tuple[Item, ...]
    reason: str


@dataclass(frozen=True)
class _Claim:
    condition: Expression | None
    prediction: Expression


def lint(items: ItemQuerySet, *, about: Item | None = None) -> list[Complaint]:
    """Among the live rules of these items, by their latest wording; or only those ``about`` one."""
    live = items.filter(kind="methodology", state__in=LIVE).select_related("head")
    rules: dict[Item, Methodology] = {i: i.head.payload for i in live.order_by("created_at", "pk")}
    complaints, claims = [], {}
    for item, rule in rules.items():
        if reason := _malformed(rule):
            complaints.append(Complaint(Fault.MALFORMED, (item,), reason))
        elif rule.prediction:
            claims[item] = _claim(rule)
    complaints += _pairs(rules, claims, about)
    return [complaint for complaint in complaints if about is None or about in complaint.items]


def _claim(rule: Methodology) -> _Claim:
    condition = Expression(rule.condition, "condition") if rule.condition else None
    return _Claim(condition, Expression(rule.prediction, "prediction"))


def _malformed(rule: Methodology) -> str:
    if len(request_words.terms(rule.text)) < 2:
        return _("Its text is too short to claim anything.")
    if not rule.prediction:
        return _("It has a condition, but no prediction to check.") if rule.condition else ""
    try:
        claim = _claim(rule)
    except InvalidError as error:
        return str(error)
    table = truth_table([claim.condition, claim.prediction])
    if table is None:
        return ""
    outcomes = {held for applies, held in table if applies}
    if not outcomes:
        return _("No case can meet its condition.")
    if outcomes == {True}:
        return _("Its prediction follows from its condition, so it can never fail.")
    return _("Its prediction can never hold under its condition.") if outcomes == {False} else ""


def _pairs(
    rules: Mapping[Item, Methodology], claims: Mapping[Item, _Claim], about: Item | None
) -> Iterator[Complaint]:
    comparer = Comparer()
    for pair in combinations(rules, 2):
        first, second = pair
        if about not in (None, *pair) or not _can_meet(first, second):
            continue
        if first in claims and second in claims:
            found = _compare_claims(claims[first], claims[second])
        else:
            found = _compare_texts(comparer.compare(rules[first].text, rules[second].text))
        if found:
            yield Complaint(found[0], pair, found[1])


def _can_meet(first: Item, second: Item) -> bool:
    """Whether one agent could be given both at once, for the same subject."""
    one, other = first.head.payload, second.head.payload
    limits = (
        (first.person_id, second.person_id),
        (first.project_id, second.project_id),
        (first.scope_agent_id, second.scope_agent_id),
        (one.domain, other.domain),
        (one.role, other.role),
    )
    return all(a == b or not a or not b for a, b in limits)


def _compare_texts(relation: Relation) -> tuple[Fault, str] | None:
    if relation is Relation.CONTRADICTION:
        return Fault.CONTRADICTION, _("They say opposite things.")
    return None if relation is Relation.UNRELATED else (Fault.DUPLICATE, _("They say the same."))


def _compare_claims(first: _Claim, second: _Claim) -> tuple[Fault, str] | None:
    if first.prediction.fields != second.prediction.fields:
        return None
    conditions = _relate(first.condition, second.condition)
    predictions = _relate(first.prediction, second.prediction)
    apart = {(True, False), (False, True)}
    if not apart & conditions and not apart & predictions:
        return Fault.DUPLICATE, _("Their conditions and predictions mean the same.")
    # Rules that merely overlap are not at odds: each may be right most of the time.
    if not apart <= conditions and (True, True) not in predictions:
        return Fault.CONTRADICTION, _("Where one applies so does the other, and only one can hold.")
    return None


def _relate(first: Expression | None, second: Expression | None) -> set[tuple[bool, ...]]:
    if first and second and first.canonical == second.canonical:
        return {(True, True), (False, False)}
    unknown: set[tuple[bool, ...]] = {(a, b) for a in (True, False) for b in (True, False)}
    return truth_table([first, second]) or unknown
