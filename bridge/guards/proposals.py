"""How a guard comes to be: by hand, from a rule's plain wording, or from a model's note."""

from collections.abc import Sequence
from contextlib import suppress

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from bridge.guards import history, plain
from bridge.guards.kind import KIND, RULE_KINDS, Guard, can_be_guarded, guards_of
from conversations.models import StoredTurn
from foundation.audit.actors import SYSTEM, Actor
from foundation.errors import ConflictError, InvalidError, NotFoundError, SignoffError
from foundation.jobs.models import Job, Queue
from foundation.jobs.queue import job
from foundation.people.directory import lock
from foundation.people.models import learns_any
from learning.review import extractors
from learning.review.citations import Citation
from learning.review.drafts import Draft, Source
from learning.review.models import Item
from learning.review.proposals import propose
from learning.review.states import ENDED
from learning.study.answers import Note
from skills import loops

_CITED_CONVERSATIONS = 20


@transaction.atomic
def propose_guard(*, rule: Item, guard: Guard, actor: Actor) -> Item:
    """The pending guard, with its rule's scope. A repeat gives the guard that it repeats."""
    rule = _taken(rule)
    draft = Draft(
        kind=KIND,
        payload=guard.model_copy(update={"rule": rule.pk}),
        source=Source.HAND,
        scope=rule.scope,
        agent_id=rule.agent_id,
    )
    item = propose(person=rule.person, draft=draft, actor=actor).item
    assert item is not None
    return item


def suggestion_for(rule: Item) -> Guard | None:
    """What the rule's wording spells out and it has no guard for, to fill a form with."""
    have = {_subject(each.head.payload) for each in guards_of(rule).exclude(state__in=ENDED)}
    found = plain.guards_in(rule.current.text, rule.pk) if can_be_guarded(rule) else []
    return next((guard for guard in found if _subject(guard) not in have), None)


def _propose_if_broken(
    rule: Item, guard: Guard, source: str, among: QuerySet[StoredTurn] | None = None
) -> None:
    """The calls that broke the rule are its evidence. What a person has decided stays decided."""
    if any(
        _subject(revision.payload) == _subject(guard)
        for each in guards_of(rule)
        for revision in each.revisions.all()
    ):
        return
    turns = history.calls_in(rule.person_id, rule.scope)
    if among is not None and not history.replay(guard, turns & among).stopped:
        return
    latest: dict[str, Citation] = {}
    for call in history.replay(guard, turns).stopped:
        latest.setdefault(call.conversation.pk, Citation(call.turn.pk))
    citations = list(latest.values())[:_CITED_CONVERSATIONS]
    with suppress(SignoffError), transaction.atomic():
        rule = _taken(rule)
        draft = Draft(
            kind=KIND,
            payload=guard,
            source=source,
            citations=citations,
            scope=rule.scope,
            agent_id=rule.agent_id,
        )
        propose(person=rule.person, draft=draft, actor=SYSTEM)


def _taken(rule: Item) -> Item:
    lock(rule.person_id)
    fresh = Item.objects.filter(pk=rule.pk).select_related("person", "head", "approved").first()
    if fresh is None:
        raise NotFoundError(_("That item has been erased."))
    if not can_be_guarded(fresh):
        raise InvalidError(_("A guard belongs to a person's preference, lesson, fact or skill."))
    if fresh.state in ENDED:
        raise ConflictError(_("That rule is no longer in use. Restore it first."))
    return fresh


def _subject(guard: Guard) -> tuple[tuple[str, ...], str]:
    return guard.command, guard.path


def _spelled_out(rule: Item) -> list[Guard]:
    """A skill's steps hold only while that skill is being followed."""
    is_standing = rule.is_served and rule.kind != "skill" and can_be_guarded(rule)
    return plain.guards_in(rule.current.text, rule.pk) if is_standing else []


@job("guards.propose", gettext_lazy("Look for calls that broke a rule"), queue=Queue.EXTRACT)
def _look_back(run: Job, *, rule: str) -> None:
    learning = learns_any(loops.LESSONS, through="conversation__agent")
    for found in Item.objects.filter(pk=rule, person__paused=False):
        for guard in _spelled_out(found):
            _propose_if_broken(found, guard, "guards", StoredTurn.objects.filter(learning))


def follow(item: Item, was_served: bool) -> None:
    if item.kind in RULE_KINDS and _spelled_out(item):
        _look_back.enqueue(item.person_id, rule=item.pk)


def from_note(item: Item, note: Note, strict: bool) -> None:
    """A small model would name any command that it saw, and every one of those has been run."""
    if strict or not (breach := note.breach.replace("`", "").strip()) or not can_be_guarded(item):
        return
    command, _word, unless = breach.partition(" unless ")
    with suppress(InvalidError):
        if breach.startswith("edit "):
            guard = Guard.of(item.pk, path=breach.removeprefix("edit "))
        else:
            guard = Guard.of(item.pk, command=command, unless=unless)
        _propose_if_broken(item, guard, "guards.study")


@extractors.extractor_of_many(
    "guards", gettext_lazy("Look for calls that broke a rule"), loops.LESSONS
)
def _look_at_new_calls(readings: Sequence[extractors.Reading]) -> None:
    unread = Q()
    for reading in readings:
        if any(turn.call for turn in reading.unread):
            unread |= Q(conversation=reading.conversation, position__gte=reading.position)
        reading.advance()
    rules = Item.objects.served().filter(person=readings[0].person, kind__in=RULE_KINDS)
    for rule in rules.select_related("approved", "head") if unread else ():
        for guard in _spelled_out(rule):
            _propose_if_broken(rule, guard, "guards", StoredTurn.objects.filter(unread))
