"""Erasing single items, and withdrawing those whose evidence is deleted."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from conversations import removal
from conversations.models import Conversation
from foundation.audit.actors import SYSTEM, Actor
from foundation.data_rights import erasure
from foundation.data_rights.scrubber import scrub_soon
from foundation.errors import ForbiddenError
from foundation.hooks import Hook
from foundation.people.directory import lock
from foundation.people.models import Person, Receipt
from learning.review import audit_actions, pools
from learning.review.changes import announce, leave_nothing_to_undo
from learning.review.citations import recount
from learning.review.models import Change, Evidence, Item
from learning.review.states import State


@Hook
def erasing(item: Item) -> None:
    """Inside the transaction, before the item's rows go. Edits made to it in files go too."""


@Hook
def foreseeing(going: set[Item], conversations: Collection[str]) -> None:
    """These items are about to go, and these conversations to lose words. Add what goes too."""


def going_with(*items: Item) -> list[Item]:
    """The other items that erasing these takes along."""
    going = _with_repeats(items)
    quoted = Evidence.objects.filter(item__in=[one for one in going if one.spec.quotes_person])
    foreseeing(going, set(quoted.values_list("conversation", flat=True)))
    return _in_order(going.difference(items))


def resting_on(conversation: Conversation) -> list[Item]:
    """The items that erasing this conversation takes along."""
    cited = Evidence.objects.filter(conversation=conversation).values("item")
    rest = Evidence.objects.filter(item__in=cited).exclude(conversation=conversation)
    people: dict[str, set[str]] = defaultdict(set)
    for item_id, person_id in rest.values_list("item", "person").distinct():
        people[item_id].add(person_id)
    going = _with_repeats(
        item
        for item in Item.objects.filter(pk__in=cited).select_related("person", "head")
        if not pools.is_supported(item.person, item.source, people[item.pk])
    )
    foreseeing(going, [conversation.pk])
    return _in_order(going)


@transaction.atomic
def erase(*, items: Iterable[Item], actor: Actor) -> int:
    """Erase items with their history, and blank what they quoted of the person's own words."""
    if not actor.is_person:
        raise ForbiddenError(_("Only a person can erase an item."))
    quotes: dict[Conversation, set[str]] = defaultdict(set)
    items = sorted(items, key=lambda item: item.person_id)
    for item in items:
        lock(item.person_id)
        if _is_gone(item):
            continue
        own = [one for one in _with_repeats([item]) if one.person_id == item.person_id]
        cited = Evidence.objects.filter(item__in=[one for one in own if one.spec.quotes_person])
        for piece in cited.select_related("conversation", "turn"):
            quotes[piece.conversation].add(piece.quote)
        delete(item, actor)
    for conversation, found in quotes.items():
        removal.blank(conversation=conversation, quotes=found)
    leave_nothing_to_undo(actor, audit_actions.ERASED)
    scrub_soon()
    return len(items)


def delete(item: Item, actor: Actor) -> None:
    """Call this inside a transaction that holds the owner's lock."""
    for going in [*_in_order(_with_repeats([item]) - {item}), item]:
        lock(going.person_id)
        if not _is_gone(going):
            _delete_one(going, actor)


def _with_repeats(items: Iterable[Item]) -> set[Item]:
    """The items, with those that say the same: shared copies, and what was merged into them."""
    found, waiting = set[Item](), list(items)
    while waiting:
        if (item := waiting.pop()) not in found:
            found.add(item)
            waiting += [*item.copies.all(), *_merged_into(item), *_summed_up_by(item)]
    return found


def _merged_into(item: Item) -> list[Item]:
    """A merge changes the item that gives, and then the one that takes."""
    merges = Change.objects.filter(
        decision__action=audit_actions.MERGED.name, decision__undone=False
    )
    taken = set(merges.filter(item=item, position=1).values_list("decision", flat=True))
    if not taken:
        return []
    givers = merges.filter(decision__in=taken, position=0).values("item")
    # One that was restored since stands alone, or belongs to whichever item took it last.
    given = merges.filter(item__in=givers, position=0).order_by("decision__at")
    latest = dict(given.values_list("item", "decision"))
    ids = [pk for pk, decision in latest.items() if decision in taken]
    return list(Item.objects.filter(pk__in=ids, state=State.SUPERSEDED, state_reason="merged"))


def _summed_up_by(item: Item) -> list[Item]:
    """Those that it replaced by taking over all their evidence, as a consolidation does."""
    replaced = list(item.replaces.filter(state=State.SUPERSEDED, kind=item.kind))
    turns = set(item.evidence.values_list("turn", flat=True)) if replaced else set()
    return [
        old
        for old in replaced
        if (theirs := set(old.evidence.values_list("turn", flat=True))) and theirs <= turns
    ]


def _in_order(items: Iterable[Item]) -> list[Item]:
    return sorted(items, key=lambda item: (not item.is_served, item.created_at, item.pk))


def _delete_one(item: Item, actor: Actor) -> None:
    erasing(item)
    announce(item, was_served=item.is_served)
    audit_actions.ERASED.record(actor, person=item.person_id, item=item.pk, kind=item.kind)
    item.delete()


def with_conversation(conversation: Conversation, actor: Actor) -> None:
    _take_away(Evidence.objects.filter(conversation=conversation), actor)
    leave_nothing_to_undo(actor, removal.DELETED)


def after_person(actor: Actor) -> None:
    leave_nothing_to_undo(actor, erasure.ERASED)


def with_person(person: Person, receipt: Receipt) -> None:
    """Their own items go with their row. This is about what they contributed to pools."""
    copies = list(Item.objects.filter(shared_from__person=person))
    for copy in copies:
        lock(copy.person_id)
        delete(copy, SYSTEM)
    pooled = Evidence.objects.filter(person=person).exclude(item__person=person)
    if withdrawn := len(copies) + _take_away(pooled, SYSTEM):
        receipt.counts["pooled_items"] = withdrawn


def _take_away(evidence: QuerySet[Evidence], actor: Actor) -> int:
    """Delete evidence, and count the items that go too, for being left with too little."""
    cited = Item.objects.filter(pk__in=evidence.values("item")).select_related("person")
    items, withdrawn = list(cited.order_by("person")), 0
    for person_id in dict.fromkeys(item.person_id for item in items):
        lock(person_id)
    evidence.delete()
    for item in items:
        if _is_gone(item):
            continue
        recount(item)
        people = item.evidence.values_list("person", flat=True).distinct()
        if not pools.is_supported(item.person, item.source, people):
            delete(item, actor)
            withdrawn += 1
    return withdrawn


def _is_gone(item: Item) -> bool:
    """Erasing one item also erases those that repeat it, such as a digest."""
    return not Item.objects.filter(pk=item.pk).exists()
