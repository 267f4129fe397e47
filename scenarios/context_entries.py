"""The scenarios that a request matches, worded for the agent."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from django.utils.translation import gettext as _

from foundation.people.models import Person
from learning.review.models import Item, Scope
from learning.review.states import State
from scenarios import conf, fallback
from scenarios.match_index import profiles_of

if TYPE_CHECKING:
    from scenarios.classifier import Match

_REQUIRED = "Required steps. Follow them in order:"
_ADVICE = "Advice. Use these steps where they help:"
_ON_TRIAL = "(This playbook is on trial. Report whether it worked.)"


@dataclass(frozen=True)
class Found:
    """``text`` is for the agent, and ``why`` for a person who wonders how it got there."""

    item: Item
    text: str
    score: float
    why: str
    skills: tuple[str, ...] = ()


class Miss(NamedTuple):
    """An item that a request does not get. It has no ``score`` if it was not weighed."""

    item: Item
    score: float | None
    why: str


def matching_scenarios(
    *,
    person: Person | None,
    scope: Scope,
    query: str,
    boosts: Mapping[str, float] | None = None,
    strict: bool = True,
) -> list[Found]:
    """None, one or several, the best first. ``boosts`` multiply the scores of items, by id."""
    items = _served(person, scope) if query.strip() else {}
    if not items:
        return []
    from scenarios.classifier import Classifier

    matches = Classifier(profiles_of(list(items.values()))).classify(query, boosts)
    if matches or person is None:
        return [_found(items[match.id], match.score, reason(match), strict) for match in matches]
    chosen = fallback.choose(person, query, list(items.values()))
    return [_found(item, 0, _("Chosen by the LLM."), strict) for item in chosen]


def unmatched_scenarios(
    *, person: Person | None, scope: Scope, query: str, boosts: Mapping[str, float] | None = None
) -> list[Miss]:
    """Why each scenario would not be served, given that it is not among the matches."""
    from scenarios.classifier import Classifier

    items = _served(person, scope)
    if not (items and query.strip()):
        return [
            Miss(item, None, _("A playbook is served only for a request."))
            for item in items.values()
        ]
    nearest = Classifier(profiles_of(list(items.values()))).nearest(query, boosts)
    return [
        Miss(item, match.score, f"{_shortfall(match)} {reason(match)}")
        if (match := nearest.get(pk))
        else Miss(item, None, _("It has nothing in common with the request."))
        for pk, item in items.items()
    ]


def _served(person: Person | None, scope: Scope) -> dict[str, Item]:
    served = Item.objects.served().reaching(person, scope).filter(kind="scenario")
    return {item.pk: item for item in served.order_by("created_at", "pk")}


def _shortfall(match: "Match") -> str:
    if match.score < conf.MATCH_SCORE():
        return (
            _("It needs a score of %.2f. More example requests would widen it.")
            % conf.MATCH_SCORE()
        )
    if match.astray:
        return _("The subject is alike, but the request asks for another action.")
    return _("Another scenario fits better.")


def reason(match: "Match") -> str:
    parts = [_("Similarity %.2f.") % match.similarity]
    if match.keywords:
        parts.append(_("Keywords: %s.") % ", ".join(match.keywords))
    if match.boost != 1:
        parts.append(_("Boosted %.2g times by a preference.") % match.boost)
    return " ".join(parts)


def _found(item: Item, score: float, why: str, strict: bool) -> Found:
    assert item.approved
    scenario = item.approved.payload
    text = scenario.as_text(_REQUIRED if strict else _ADVICE)
    if item.state == State.TRIAL:
        text += f"\n{_ON_TRIAL}"
    return Found(item, text, score, why, tuple(scenario.skills))
