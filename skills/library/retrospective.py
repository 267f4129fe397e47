"""Follows each skill into the conversations that load it, and proposes revisions from them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from conversations.calls.steps import reference
from conversations.models import Conversation
from conversations.transcript import Turn
from foundation.audit.actors import SYSTEM
from foundation.errors import InvalidError
from foundation.jobs.models import Job, Queue
from foundation.jobs.queue import job
from foundation.people.directory import lock
from learning.review import extractors, revisions
from learning.review.citations import Citation
from learning.review.extractors import Reading
from learning.review.models import Item, Scope
from learning.review.states import ENDED
from learning.trust import uses
from skills import conf, document, loops
from skills.library.kind import KIND, Skill
from skills.library.models import Sighting, Trace
from skills.signals import corrections
from skills.signals.usage import Trouble, Usage, usages

CORRECTIONS, PROBLEMS = "Corrections", "Known problems"
_NO_CAUSE = "Tasks that followed these steps have failed. Check each step's result before the next."


@extractors.extractor_of_many(
    "skills.follow", gettext_lazy("Look for uses of skills"), loops.SKILLS
)
def follow(readings: Sequence[Reading]) -> None:
    items = Item.objects.filter(kind=KIND, approved__isnull=False).exclude(state__in=ENDED)
    known: dict[Scope, dict[str, Item]] = {}
    for reading in readings:
        scope = Scope(reading.conversation.agent_id, reading.conversation.project_id)
        if scope not in known:
            reaching = items.reaching(reading.person, scope).select_related("head", "approved")
            # Where names are the same, a project's own skill is the one that the agent loads.
            ordered = sorted(reaching, key=lambda item: item.project_id is not None)
            known[scope] = {item.approved.payload.name: item for item in ordered if item.approved}
        if known[scope]:
            _follow(reading, known[scope])


def _follow(reading: Reading, by_name: dict[str, Item]) -> None:
    skills, before = sorted(str(item.approved_id) for item in by_name.values()), reading.bookmark
    at_work = before.get("at_work") or corrections.is_at_work(reading.window().turns)
    if (before.get("skills"), before.get("at_work")) != (skills, at_work):
        reading.bookmark = {}
    conversation, window = reading.conversation, reading.window()
    for usage in usages(conversation.transcript(()), window, at_work=at_work):
        if item := by_name.get(usage.name):
            _note(item, conversation, usage)
    reading.advance(window=window.next(), skills=skills, at_work=at_work)


@transaction.atomic
def _note(item: Item, conversation: Conversation, usage: Usage) -> None:
    for owner in sorted({item.person_id, conversation.person_id}):
        lock(owner)
    if not item.approved or not Conversation.objects.filter(pk=conversation.pk).exists():
        return
    sighting = Sighting.objects.filter(item=item, turn=usage.turn.key).first() or Sighting(
        person_id=conversation.person_id,
        item=item,
        conversation=conversation,
        turn=usage.turn.key,
        at=usage.turn.at or conversation.last_at,
        revision=item.approved.number,
    )
    was_corrected, had_trouble = sighting.corrected, bool(sighting.trouble)
    trouble = _trouble(usage, item.approved.text)
    sighting.used, sighting.succeeded = usage.used, usage.succeeded
    sighting.corrected = usage.used and usage.correction is not None
    sighting.trouble = asdict(trouble) if trouble else {}
    sighting.save()
    if usage.used:
        uses.note_use(item=item, conversation=conversation, position=usage.position)
    if item.person_id != conversation.person_id:
        return  # One person's words don't go into a skill that everyone is served.
    if usage.correction and sighting.corrected and not was_corrected:
        reason = _("The skill was used, and then you corrected the agent.")
        _revise(item, CORRECTIONS, [usage.correction], reason)
    elif trouble and not had_trouble:
        _revise_if_it_keeps_failing(item, sighting.revision)


def _trouble(usage: Usage, text: str) -> Trouble | None:
    """An error in one of the skill's own steps counts even if the agent found a way round it."""
    own = [error for error in usage.errors if error.step in text]
    if not usage.used or not (own or usage.succeeded is False):
        return None
    return next(iter(own or usage.errors), Trouble(_NO_CAUSE, (reference(usage.turn),)))


def _revise_if_it_keeps_failing(item: Item, revision: int) -> None:
    needed = conf.REVISE_AFTER_FAILURES()
    latest = Sighting.objects.filter(item=item, revision=revision, used=True).order_by("-at")
    troubles = [Trouble(**sighting.trouble) for sighting in latest[:needed] if sighting.trouble]
    if len(troubles) == needed:
        reason = _("The skill went wrong in each of its last %d uses.") % needed
        _revise(item, PROBLEMS, troubles, reason)


def _revise(item: Item, heading: str, troubles: Sequence[Trouble], reason: str) -> None:
    skill: Skill = Item.objects.get(pk=item.pk).head.payload
    notes = Counter(trouble.note for trouble in troubles)
    telling = max(troubles, key=lambda each: (each.note != _NO_CAUSE, notes[each.note]))
    try:
        source = amended(skill.source, heading, telling)
    except InvalidError:
        return  # Its front matter is broken, which the person has to repair first.
    revisions.revise(
        item=item,
        payload=Skill(source=source, synthesized=skill.synthesized, steps=skill.steps),
        actor=SYSTEM,
        reason=reason,
        citations=[Citation(turn) for trouble in troubles for turn in trouble.turns],
    )


@job("skills.look_back", gettext_lazy("Look for earlier uses of skills"), queue=Queue.EXTRACT)
def _look_back(run: Job) -> None:
    for conversation in Trace.objects.filter(person=run.person_id, loads_skills=True).values_list(
        "conversation", flat=True
    ):
        follow.enqueue(run.person_id, conversation=conversation)


def after_approval(item: Item, was_served: bool) -> None:
    """A skill that a person brought along may have been in use long before."""
    if item.kind == KIND and item.is_served and not was_served and not item.head.payload.steps:
        _look_back.enqueue(item.person_id, settle=5)


def after_blanking(conversation: Conversation) -> None:
    for sighting in Sighting.objects.filter(conversation=conversation):
        if sighting.trouble:
            sighting.trouble = asdict(Trouble(_NO_CAUSE, ()))
            sighting.save(update_fields=["trouble"])


def add_corrections(turns: Sequence[Turn], positions: set[int]) -> None:
    found = {signal.turns[0] for signal in corrections.signals(turns)}
    positions.update(index for index, turn in enumerate(turns) if reference(turn) in found)


def amended(source: str, heading: str, trouble: Trouble) -> str:
    """A command that another replaced is changed where it stands. Anything else gets a note."""
    body = document.parse(source).body
    front = source.removesuffix(body)
    if trouble.step and trouble.instead and trouble.instead not in body:
        step = re.compile(rf"(?<![\w./-]){re.escape(trouble.step)}(?![\w:-])")
        if step.search(body):
            return step.sub(lambda _match: trouble.instead, source)
    if trouble.note in body:
        return source
    newline = "\r\n" if "\r\n" in source else "\n"
    line = f"- {trouble.note}{newline}"
    if section := re.search(rf"(?m)^## {heading}\r?\n\s*(?:- .*\n)*", body):
        return front + body[: section.end()] + line + body[section.end() :]
    return f"{source.rstrip()}{newline * 2}## {heading}{newline * 2}{line}"
