"""A rule that keeps coming up returns to the inbox, with the cause."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from foundation.audit.actors import SYSTEM, Actor
from foundation.audit.log import Action
from foundation.errors import ForbiddenError
from foundation.people.directory import lock
from learning.followup import conf, routes
from learning.followup.models import Mention, Rule
from learning.followup.routes import Reach, Route
from learning.review import automatic, revisions
from learning.review.changes import deciding
from learning.review.models import Item, Scope
from learning.review.states import Attention
from learning.trust.models import Use

MARKED = Action("followup.marked", gettext_lazy("Marked a match as wrong"))
UNMARKED = Action("followup.unmarked", gettext_lazy("Counted a match again"))
LOWERED = Action("item.lowered", gettext_lazy("Took it out of the inbox"))


@transaction.atomic
def check(person_id: str, rule_ids: Sequence[str]) -> None:
    """Return to the inbox those that have come up again, and take back those that have not."""
    lock(person_id)
    found = Rule.objects.filter(pk__in=rule_ids, item__isnull=False)
    rules = list(found.select_related("item__approved", "item__head"))
    ways = routes.routes_of(rules)
    for rule in rules:
        if (item := rule.item) and item.is_served:
            if (stored := routes.as_stored(ways[item.pk])) != rule.routes:
                rule.routes = stored
                rule.save(update_fields=["routes"])
            _check(rule, item, ways[item.pk])


def behind(rule: Rule, start: datetime) -> QuerySet[Mention]:
    """Asking for a skill is no complaint, in a conversation where the agent then used it."""
    mentions = rule.mentions.filter(wrong=False, conversation__started_at__gte=start)
    if rule.item and rule.item.spec.use_shows_in_turns:
        used = Use.objects.filter(item=rule.item, conversation=OuterRef("conversation"))
        return mentions.exclude(Exists(used))
    return mentions


def causes(rule: Rule, item: Item, mentions: Sequence[Mention]) -> dict[Reach, list[Mention]]:
    ways, found = routes.routes_of([rule])[item.pk], defaultdict[Reach, list[Mention]](list)
    for mention in mentions:
        found[routes.reach(item, ways, mention.conversation)].append(mention)
    return dict(found)


@transaction.atomic
def mark(*, mention: Mention, wrong: bool, actor: Actor) -> None:
    """A wrong match is not counted, and sentences that are more like it than the rule go too."""
    if not actor.is_person:
        raise ForbiddenError(_("Only a person can say that a match is wrong."))
    lock(mention.person_id)
    if Mention.objects.filter(pk=mention.pk, wrong=not wrong).update(wrong=wrong):
        action = MARKED if wrong else UNMARKED
        action.record(actor, person=mention.person_id, item=mention.rule.item_id or "")
        check(mention.person_id, [mention.rule_id])


def widen(*, item: Item, revision: int, cause: str, actor: Actor) -> Item:
    """The wider scope is a revision, which is signed off like any other."""
    scope = Scope(
        agent_id=None if cause == Reach.OTHER_AGENT else item.scope_agent_id,
        project_id=None if cause == Reach.OTHER_PROJECT else item.project_id,
    )
    return revisions.revise(
        item=item, payload=item.head.payload, actor=actor, revision=revision, scope=scope
    )


def answered(item: Item) -> None:
    """Something has been done about it, so it need not wait in the inbox."""
    with deciding(SYSTEM, LOWERED) as step:
        item = step.take(item)
        if item.attention == Attention.NOT_STICKING:
            step.apply(item, LOWERED, attention="", snoozed_until=None)
            Rule.objects.filter(item=item).update(raised_at=timezone.now())


def _check(rule: Rule, item: Item, ways: Sequence[Route]) -> None:
    def has_come_up(start: datetime) -> bool:
        conversations = behind(rule, start).values("conversation").distinct()
        return conversations.count() >= conf.NOT_STICKING_CONVERSATIONS()

    if item.attention == Attention.NOT_STICKING:
        if not has_come_up(rule.raised_from or rule.since):
            answered(item)
            Rule.objects.filter(pk=rule.pk).update(raised_at=rule.raised_from)
    elif not item.attention:
        # Whatever the person has seen, or has since done something about, is not held against it.
        times = (routes.delivered_at(rule, ways), rule.raised_at, item.current.approved_at)
        if has_come_up(start := max(filter(None, times))):
            automatic.raise_attention(item=item, attention=Attention.NOT_STICKING)
            Rule.objects.filter(pk=rule.pk).update(raised_at=timezone.now(), raised_from=start)
