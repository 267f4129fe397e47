"""The review of signals: the patterns that they touch are counted again, and may become lessons."""

from collections import defaultdict
from contextlib import suppress

from django.db import transaction
from django.db.models import BooleanField, ExpressionWrapper, F, Q, Window
from django.db.models.functions import RowNumber

from conversations.store import in_batches
from foundation.errors import ConflictError, InvalidError
from foundation.people.directory import lock
from foundation.people.models import Agent, Person, Project
from learning.review.drafts import Source
from learning.review.models import Scope
from skills import conf, loops
from skills.lessons import expiry, lesson_proposals
from skills.lessons.models import Backlog, StoredPattern, StoredSignal
from skills.library.skill_proposals import propose_procedure
from skills.mining import procedures
from skills.signals import patterns
from skills.signals.patterns import Lesson, Pattern, Shortfall
from skills.signals.signal import Topic

# A pattern is judged by its latest signals, which bounds the work and lets old habits fade.
_SIGNALS_PER_PATTERN = 200
_ESTABLISHED = 20
_PATTERNS_AT_ONCE = 50

Counted = tuple[StoredPattern, Pattern]


def review(person: Person, agent: Agent, *, early: bool = False) -> None:
    """Safe to repeat: patterns are counted from their signals, never added to.

    A long import is reviewed ``early`` again and again. A few more signals hardly move an
    established pattern, so those are left for the review that follows.
    """
    by_project: dict[str | None, list[Counted]] = defaultdict(list)
    waiting: list[str] = []
    with transaction.atomic():
        lock(person.pk)
        due = []
        for row in _touched(person, agent):
            if early and row.frequency >= _ESTABLISHED:
                waiting.append(row.pk)
            else:
                due.append(row)
        for start in range(0, len(due), _PATTERNS_AT_ONCE):
            for row, pattern in _recount(person, agent, due[start : start + _PATTERNS_AT_ONCE]):
                by_project[row.project_id].append((row, pattern))
        for batch in in_batches(waiting):
            StoredPattern.objects.filter(pk__in=batch).update(outdated=True, archived=False)
        StoredSignal.objects.filter(person=person, agent=agent, reviewed=False).update(
            reviewed=True
        )
        Backlog.objects.filter(person=person, agent=agent).delete()
        _archive_weakest(person, agent)
    if person.paused or not agent.learns(loops.LESSONS):
        return
    # Proposing may run a model, so it is outside the lock. Until it is done, ``outdated`` stays.
    for project_id, counted in by_project.items():
        _propose(person, agent, Scope(project_id=project_id), counted)
        for batch in in_batches([row.pk for row, _pattern in counted]):
            StoredPattern.objects.filter(pk__in=batch).update(outdated=False)


def _touched(person: Person, agent: Agent) -> list[StoredPattern]:
    new = StoredSignal.objects.filter(person=person, agent=agent, reviewed=False).exclude(
        pattern=""
    )
    keys = set(new.values_list("project", "pattern"))
    rows: dict[tuple[str | None, str], StoredPattern] = {}
    known = StoredPattern.objects.filter(person=person, agent=agent)
    for row in known.filter(Q(outdated=True) | Q(lookup__in=new.values("pattern"))).order_by(
        "-proposed"
    ):
        if (key := (row.project_id, row.lookup)) in rows:
            row.delete()  # Two projects were merged.
        elif row.outdated or key in keys:
            rows[key] = row
    for project_id, lookup in keys:
        fresh = StoredPattern(person=person, agent=agent, project_id=project_id, lookup=lookup)
        rows.setdefault((project_id, lookup), fresh).archived = False
    return list(rows.values())


def _recount(person: Person, agent: Agent, rows: list[StoredPattern]) -> list[Counted]:
    """One that has no signal left is deleted."""
    keys = Q()
    for row in rows:
        keys |= Q(project=row.project_id, pattern=row.lookup)
    age = Window(
        RowNumber(), partition_by=[F("project"), F("pattern")], order_by=["-at", "-lookup"]
    )
    signals = StoredSignal.objects.filter(keys, person=person, agent=agent).annotate(age=age)
    latest = defaultdict[tuple[str | None, str], list[StoredSignal]](list)
    for signal in signals.filter(age__lte=_SIGNALS_PER_PATTERN).order_by("-age"):
        latest[signal.project_id, signal.pattern].append(signal)
    counted = [
        (row, _count(row, own)) for row in rows if (own := latest[row.project_id, row.lookup])
    ]
    StoredPattern.objects.filter(pk__in=[row.pk for row in rows]).delete()
    StoredPattern.objects.bulk_create(row for row, _pattern in counted)
    return counted


def _count(row: StoredPattern, latest: list[StoredSignal]) -> Pattern:
    values = tuple(signal.value() for signal in latest)
    pattern = Pattern(values[0].pattern, values)
    verdict = patterns.judge(pattern)
    row.topic, row.summary = pattern.key[0], pattern.summary
    row.frequency, row.successes = pattern.frequency, pattern.successes
    row.confidence, row.last_seen = pattern.confidence, latest[-1].at
    failures = [signal.at for signal in latest if not signal.success or row.topic == Topic.ERROR]
    row.last_failure = max(failures, default=None)
    row.shortfall = "" if isinstance(verdict, Lesson) else verdict
    row.proposed = row.proposed and (row.item_id is not None or isinstance(verdict, Lesson))
    row.outdated = True
    return pattern


def _archive_weakest(person: Person, agent: Agent) -> None:
    """An archived pattern keeps its signals, and is live again once it is seen again."""
    live = StoredPattern.objects.filter(person=person, agent=agent, archived=False)
    weak = ExpressionWrapper(~Q(shortfall=""), BooleanField())
    ranked = live.order_by(weak, "-confidence", "-frequency", "-last_seen", "pk")
    for batch in in_batches(list(ranked.values_list("pk", flat=True)[conf.MAX_PATTERNS() :])):
        live.filter(pk__in=batch).update(archived=True)


def _propose(person: Person, agent: Agent, scope: Scope, counted: list[Counted]) -> None:
    found: list[tuple[StoredPattern, Lesson]] = []
    erased: list[Lesson] = []
    for row, pattern in counted:
        verdict = patterns.judge(pattern)
        if isinstance(verdict, Lesson) and row.proposed and not row.item_id:
            erased.append(verdict)
        elif isinstance(verdict, Lesson):
            found.append((row, verdict))
        elif row.topic == Topic.SEQUENCE and agent.learns(loops.SKILLS):
            _feed_skills(person, agent, row, pattern)
    lessons = [lesson for _row, lesson in found]
    items = lesson_proposals.propose_all(person, agent.pk, scope, lessons, erased)
    for row, lesson in found:
        stored = StoredPattern.objects.filter(pk=row.pk)
        if item := items.get(lesson.pattern):
            stored.update(item=item, proposed=True)
            expiry.renew(item, row.last_failure)
        else:
            stored.update(shortfall=Shortfall.COVERED)


def _feed_skills(person: Person, agent: Agent, row: StoredPattern, pattern: Pattern) -> None:
    """Sequences in conversations are mined there. Those that an agent reported arrive here."""
    reported = sum(bool(signal.success) for signal in pattern.signals if not signal.conversation)
    if not reported or pattern.successes < conf.MIN_CONVERSATIONS():
        return
    procedure = procedures.of_tools(pattern.key[1:], pattern.successes)
    if procedure and pattern.success_rate > conf.MIN_SUCCESS_RATE():
        project = Project.objects.filter(pk=row.project_id).first()
        # At the limit it stays on Insights, and is tried again with its next signal.
        with suppress(ConflictError, InvalidError):
            item = propose_procedure(
                person=person,
                procedure=procedure,
                project=project,
                agent_id=agent.pk,
                source=Source.AGENT,
            )
            StoredPattern.objects.filter(pk=row.pk).update(item=item)
