"""The methodologies for a request: by trust tier, then preference boost, then relevance."""

from collections.abc import Mapping
from enum import IntEnum

from django.db.models import Q
from django.utils.translation import gettext as _

from foundation.people.models import Person
from learning.review.models import Item, Scope
from learning.review.states import SERVED, State
from learning.trust.models import Standing
from learning.trust.transitions import is_demoted, standings_of
from scenarios import conf
from scenarios.context_entries import Found, Miss
from scenarios.match_index import profiles_of


class Tier(IntEnum):
    PROVEN = 0
    # Served without a record that passes the gate: a person said so, or it has slipped since.
    ACCEPTED = 1
    UNPROVEN = 2


def ranked_methodologies(
    *,
    person: Person | None,
    scope: Scope,
    query: str = "",
    boosts: Mapping[str, float] | None = None,
    role: str = "",
    unproven: bool = False,
) -> list[Found]:
    """With no query, all of them. ``unproven`` adds the approved rules that are in quarantine,
    but never one that is there for failing."""
    states = Q(state__in=SERVED) | Q(state=State.QUARANTINED) if unproven else Q(state__in=SERVED)
    reaching = Item.objects.reaching(person, scope).filter(states, kind="methodology")
    rules = {
        item: item.approved.payload
        for item in reaching.select_related("approved").order_by("created_at", "pk")
        if item.approved and item.approved.payload.role in ("", role.strip().lower())
    }
    standings = standings_of(rules)
    items = [item for item in rules if not is_demoted(item, standings[item.pk])]
    relevance = _relevance(items, query)
    ranked = []
    for item in items:
        score, boost = relevance.get(item.pk, 0.0), (boosts or {}).get(item.pk, 1.0)
        # What was learned in a role bears on every decision in it, whatever its words.
        if not query.strip() or rules[item].role or score >= conf.RULE_RELEVANCE():
            tier = _tier(item, standings[item.pk])
            text = f"{rules[item].as_text()}\n{_record(tier, standings[item.pk])}"
            ranked.append(
                ((tier, -boost, -score), Found(item, text, score, _why(tier, boost, score)))
            )
    return [found for _order, found in sorted(ranked, key=lambda pair: pair[0])]


def unserved_methodologies(
    *, person: Person | None, scope: Scope, query: str = "", role: str = "", unproven: bool = False
) -> list[Miss]:
    """Why each approved rule would not be served, given that it is not among the first."""
    approved = Item.objects.reaching(person, scope).filter(
        kind="methodology", state__in=(*SERVED, State.QUARANTINED)
    )
    items = list(approved.select_related("approved").order_by("created_at", "pk"))
    standings, relevance = standings_of(items), _relevance(items, query)
    misses = []
    for item in items:
        score = relevance.get(item.pk, 0.0) if query.strip() else None
        own_role = (item.approved or item.head).payload.role
        if own_role not in ("", role.strip().lower()):
            why = _("It is only for an agent in the role “%s”.") % own_role
        elif is_demoted(item, standings[item.pk]):
            why = _("It is quarantined for failing.")
        elif not own_role and score is not None and score < conf.RULE_RELEVANCE():
            why = _("It needs a score of %.2f.") % conf.RULE_RELEVANCE()
        elif not (item.is_served or unproven):
            why = _("It is unproven, so an agent gets it only by asking for unproven rules.")
        else:
            why = _("Others rank higher")
        misses.append(Miss(item, score, why))
    return misses


def _relevance(items: list[Item], query: str) -> dict[str, float]:
    if not items or not query.strip():
        return {}
    from scenarios.classifier import Classifier

    return {match.id: match.score for match in Classifier(profiles_of(items)).rank(query)}


def _tier(item: Item, standing: Standing) -> Tier:
    if not item.is_served:
        return Tier.UNPROVEN
    return Tier.PROVEN if standing.fresh.passes else Tier.ACCEPTED


def _record(tier: Tier, standing: Standing) -> str:
    held = f"held in {standing.successes} of {standing.uses} cases"
    if tier is Tier.UNPROVEN:
        return f"(Unproven: {held}. Do not rely on it alone, and report whether it held.)"
    return f"(It {held}.)" if standing.uses else "(It has not been tested yet.)"


def _why(tier: Tier, boost: float, score: float) -> str:
    names = {
        Tier.PROVEN: _("Proven."),
        Tier.ACCEPTED: _("Accepted."),
        Tier.UNPROVEN: _("Unproven."),
    }
    boosted = [_("Ranked first in its tier by a preference.")] if boost > 1 else []
    return " ".join([names[tier], *boosted, _("Relevance %.2f.") % score])
