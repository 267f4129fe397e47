"""Proposing lessons, but for those that say what the person's lessons and skills already say."""

from collections.abc import Sequence

from django.db.models import Q
from django.utils.translation import gettext as _

from conversations.calls.vocabulary import purpose_of
from conversations.models import Conversation
from foundation.audit.actors import SYSTEM
from foundation.people.models import Person
from learning.review import revisions
from learning.review.citations import Citation
from learning.review.drafts import Draft, Source
from learning.review.models import Item, Scope
from learning.review.states import LIVE, State
from learning.study import leftovers
from learning.study.tally import Fate, Tally
from skills.lessons.kind import KIND, LessonPayload
from skills.library.skill_proposals import skills_in
from skills.signals import patterns
from skills.signals.patterns import Lesson, LessonType
from skills.signals.signal import Signal, Topic

SOURCE = "lessons.signals"
_CITED_SIGNALS = 12


def propose_all(
    person: Person,
    agent_id: str,
    scope: Scope,
    lessons: Sequence[Lesson],
    erased: Sequence[Lesson] = (),
) -> dict[tuple[str, ...], Item]:
    """The item for each lesson's key, if it has one now."""
    if not lessons:
        return {}
    nearby = Item.objects.filter(
        Q(project=None) | Q(project=scope.project_id), person=person, kind=KIND
    )
    held: list[LessonPayload] = [item.head.payload for item in nearby.select_related("head")]
    keys = {payload.pattern for payload in held}
    known = [(payload.type, key) for payload in held for key in payload.advice]
    known += [(lesson.type, key) for lesson in erased for key in lesson.advice]
    known += [
        (LessonType.GUIDANCE, key)
        for skill in skills_in(person, scope)
        if skill.state in LIVE
        for step in skill.head.payload.steps
        for key in (f"use:{step}", f"purpose:{purpose_of(step)}")
    ]
    repeats = [lesson for lesson in lessons if lesson.pattern in keys]
    unknown = [each for each in lessons if each.pattern not in keys]
    new = patterns.distinct(unknown, known)
    tally = Tally(person, scope.project_id)
    items = {each.pattern: _propose(tally, _draft(each, agent_id, scope)) for each in repeats + new}
    return {key: item for key, item in items.items() if item}


def _propose(tally: Tally, draft: Draft) -> Item | None:
    """While a lesson waits and nobody has edited it, it follows what its signals now say."""
    proposed = tally.add(draft)
    item = proposed.item
    if (
        not item
        or proposed.fate is not Fate.JOINED
        or (item.state, item.kind) != (State.PENDING, KIND)
    ):
        return item
    held: LessonPayload = item.head.payload
    new = draft.payload.model_dump()
    if held.pattern != new["pattern"] or held.lesson == new["lesson"]:
        return item
    if item.agent_id != draft.agent_id or item.revisions.exclude(author=str(SYSTEM)).exists():
        return item
    reason = _("More signals show what works.")
    return revisions.revise(item=item, payload=draft.payload, actor=SYSTEM, reason=reason)


def _draft(lesson: Lesson, agent_id: str, scope: Scope) -> Draft:
    half = _CITED_SIGNALS // 2
    cited = dict.fromkeys((*lesson.signals[:half], *lesson.signals[-half:]))
    citations = [citation for signal in cited for citation in _citations(signal)]
    count = len(lesson.signals)
    payload = LessonPayload(
        type=lesson.type,
        lesson=lesson.lesson,
        problem=lesson.problem,
        fix=lesson.fix,
        pattern=lesson.pattern,
        advice=tuple(sorted(lesson.advice)),
        negative=lesson.negative,
    )
    # A wish is not served, and guidance cures nothing, so they yield to the rest in the inbox.
    is_minor = lesson.type in (LessonType.WISH, LessonType.GUIDANCE)
    confidence = 0.3 if is_minor else min(0.9, 0.6 + 0.1 * count)
    return Draft(
        kind=KIND,
        payload=payload,
        source=SOURCE if citations else Source.AGENT,
        citations=citations,
        scope=scope,
        agent_id=agent_id,
        confidence=confidence,
        summary=_summary(lesson),
    )


def _citations(signal: Signal) -> list[Citation]:
    turns = (*signal.turns, *(turn for advice in signal.advice for turn in advice.turns))
    return [Citation(turn, "" if n else signal.quote) for n, turn in enumerate(turns)]


def _summary(lesson: Lesson) -> str:
    if lesson.pattern[0] == Topic.CORRECTION:
        return _("you corrected the agent")
    if lesson.type is LessonType.ERROR_AVOIDANCE and not lesson.problem:
        return _("the same error keeps coming back")
    return {
        LessonType.ERROR_AVOIDANCE: _("failed, then fixed, more than once"),
        LessonType.TOOL_PREFERENCE: _("works where another tool did not"),
        LessonType.GUIDANCE: _("keeps working"),
        LessonType.WISH: _("asked for, and could not be done"),
    }[lesson.type]


@leftovers.still_found(SOURCE)
def _is_still_found(item: Item) -> bool:
    cited = Conversation.objects.filter(pk__in=item.evidence.values("conversation"))
    found = patterns.find(each.transcript() for each in cited.order_by("started_at"))
    return any(lesson.pattern == item.head.payload.pattern for lesson in found)
