"""Signals with one key form a pattern. A pattern that is strong and specific enough is a lesson."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from conversations.calls import errors, vocabulary
from conversations.calls.details import code
from conversations.transcript import Transcript
from learning.trust.wilson import Tally
from skills import conf
from skills.signals import surroundings, wishes
from skills.signals.detector import signals_of
from skills.signals.signal import REFUSED, Advice, Signal, Topic

_MAX_ADVICE = 2


class LessonType(StrEnum):
    """Where two lessons give the same advice, the type that comes first here is kept."""

    TOOL_PREFERENCE = "tool_preference"
    ERROR_AVOIDANCE = "error_avoidance"
    GUIDANCE = "guidance"
    WISH = "wish"


class Shortfall(StrEnum):
    """Why a pattern is not a lesson."""

    RARE = "rare"
    UNCURED = "uncured"
    UNRELIABLE = "unreliable"
    UNRIVALLED = "unrivalled"
    GENERAL = "general"
    SEQUENCE = "sequence"
    COVERED = "covered"


@dataclass(frozen=True, slots=True)
class Lesson:
    """``negative`` marks a claim that something does not work, which has to be seen again."""

    type: LessonType
    pattern: tuple[str, ...]
    lesson: str
    signals: tuple[Signal, ...]
    problem: str = ""
    fix: str = ""
    advice: frozenset[str] = frozenset()
    negative: bool = False


@dataclass(frozen=True, slots=True)
class Pattern:
    key: tuple[str, ...]
    signals: tuple[Signal, ...]

    @property
    def frequency(self) -> int:
        return len(self.signals)

    @property
    def successes(self) -> int:
        return sum(signal.success is True for signal in self.signals)

    @property
    def success_rate(self) -> float:
        return self.successes / self.frequency

    @property
    def confidence(self) -> float:
        """The Wilson lower bound of the success rate. A wish is borne out each time it is made."""
        borne_out = self.frequency if self.key[0] == Topic.WISH else self.successes
        return Tally(borne_out, self.frequency).lower_bound

    @property
    def summary(self) -> str:
        last = self.signals[-1]
        if self.key[0] in (Topic.ERROR, Topic.VIOLATION):
            return f"{last.subject}: {last.problem}".removeprefix(": ")
        if self.key[0] == Topic.TOOL:
            tools = ", ".join(dict.fromkeys(signal.subject for signal in self.signals))
            return f"Tools ({self.key[1]}): {tools}"
        return last.subject or (last.advice[0].text if last.advice else " ".join(self.key[1:]))


def find(transcripts: Iterable[Transcript]) -> list[Lesson]:
    """The lessons in a set of conversations that belong together."""
    patterns = group(signal for transcript in transcripts for signal in signals_of(transcript))
    judged = map(judge, patterns)
    return distinct([lesson for lesson in judged if isinstance(lesson, Lesson)])


def group(signals: Iterable[Signal]) -> list[Pattern]:
    by_key: dict[tuple[str, ...], dict[str, Signal]] = defaultdict(dict)
    for signal in signals:
        if signal.pattern:
            by_key[signal.pattern][signal.key] = signal
    return [Pattern(key, tuple(once.values())) for key, once in by_key.items()]


def judge(pattern: Pattern) -> Lesson | Shortfall:
    """The lesson, or why the pattern is not one."""
    rules = {
        Topic.ERROR: _error,
        Topic.VIOLATION: _violation,
        Topic.CORRECTION: _correction,
        Topic.TOOL: _tool_preference,
        Topic.APPROACH: _guidance,
        Topic.WISH: _wish,
    }
    rule = rules.get(Topic(pattern.key[0]))
    return rule(pattern) if rule else Shortfall.SEQUENCE


def distinct(
    lessons: Sequence[Lesson], known: Iterable[tuple[LessonType, str]] = ()
) -> list[Lesson]:
    """Without the lessons whose advice a more telling one gives, or that is ``known`` already.

    The person's own corrections always stay, and so do two errors that have one cure.
    """
    given = set(known)
    order = list(LessonType)
    kept: list[Lesson] = []
    for lesson in sorted(lessons, key=lambda n: (order.index(n.type), -len(n.signals), n.pattern)):
        rivals = order[: order.index(lesson.type) + (lesson.type is not LessonType.ERROR_AVOIDANCE)]
        repeats = any((kind, key) in given for kind in rivals for key in lesson.advice)
        if not repeats or lesson.pattern[0] == Topic.CORRECTION:
            kept.append(lesson)
            given.update((lesson.type, key) for key in lesson.advice)
    return kept


def _error(pattern: Pattern) -> Lesson | Shortfall:
    cured = [signal for signal in pattern.signals if signal.success and signal.advice]
    lesson = surroundings.about_machine(pattern.key[-1], got_past=pattern.successes > 0)
    if lesson and len(cured) < conf.MIN_RECOVERIES() and _conversations(pattern.signals) > 1:
        return Lesson(
            LessonType.ERROR_AVOIDANCE, pattern.key, lesson, pattern.signals, negative=True
        )
    # Within one conversation, only a fault in the set-up says anything about the next.
    is_local = _conversations(cured) == 1 and not errors.is_setup(pattern.key[-1])
    if len(cured) < conf.MIN_RECOVERIES() or is_local:
        often = pattern.frequency - len(cured) >= conf.MIN_RECOVERIES()
        return Shortfall.UNCURED if often else Shortfall.RARE
    counts = Counter(advice.key for signal in cured for advice in signal.advice)
    best = [key for key, count in counts.items() if count == max(counts.values())]
    if max(counts.values()) < conf.MIN_RECOVERIES():
        # No change was seen twice, so only one that was made by itself is known to be a cure.
        best = [signal.advice[0].key for signal in cured if len(signal.advice) == 1][:1]
        if not best:
            return Shortfall.UNCURED
    # The usual wording, so that the lesson does not depend on which conversation came last.
    wordings = Counter(advice.text for signal in cured for advice in signal.advice)
    example = max(
        (signal for signal in cured if any(advice.key in best for advice in signal.advice)),
        key=lambda signal: (
            max(
                (wordings[each.text], len(each.text)) for each in signal.advice if each.key in best
            ),
            -len(signal.advice),
            signal.subject,
        ),
    )
    chosen = [advice for advice in example.advice if advice.key in best][:_MAX_ADVICE]
    # "Try another value" does not say which, and is worth a card only for a frequent error.
    is_vague = any(each.key.startswith("change:") and each.key.count(":") == 2 for each in chosen)
    if is_vague and _conversations(cured) < conf.MIN_USES():
        return Shortfall.RARE
    who = code(example.subject) if example.subject else "A task"
    where = "In the sandbox, " * any(signal.sandboxed for signal in cured)
    return Lesson(
        LessonType.ERROR_AVOIDANCE,
        pattern.key,
        _worded(chosen),
        tuple(cured),
        problem=f"{where}{who} failed with “{example.problem}”.",
        fix=" ".join(each.done for each in chosen).strip() or example.example,
        advice=frozenset(advice.key for advice in chosen),
        negative=True,
    )


def _violation(pattern: Pattern) -> Lesson | Shortfall:
    if _conversations(pattern.signals) < conf.MIN_USES():
        return Shortfall.RARE
    if not (lesson := surroundings.about_rule(pattern.key[1], pattern.signals)):
        return Shortfall.UNCURED
    return Lesson(LessonType.ERROR_AVOIDANCE, pattern.key, lesson, pattern.signals, negative=True)


def _conversations(signals: Iterable[Signal]) -> int:
    """What an agent reported by itself has no conversation, so each report counts."""
    return len({signal.conversation or signal.key for signal in signals})


def _correction(pattern: Pattern) -> Lesson | Shortfall:
    first = pattern.signals[0]
    return Lesson(
        LessonType.ERROR_AVOIDANCE,
        pattern.key,
        _worded(first.advice),
        pattern.signals,
        problem=first.problem,
        fix=first.example,
        advice=frozenset(advice.key for advice in first.advice) - {"rule"},
    )


def _tool_preference(pattern: Pattern) -> Lesson | Shortfall:
    by_tool: dict[str, list[Signal]] = defaultdict(list)
    for signal in pattern.signals:
        by_tool[signal.subject].append(signal)
    tools = {name: Pattern(pattern.key, tuple(signals)) for name, signals in by_tool.items()}
    name = max(tools, key=lambda each: tools[each].successes)
    best = tools.pop(name)
    if best.successes < conf.MIN_TOOL_SUCCESSES() or best.success_rate <= conf.MIN_SUCCESS_RATE():
        return Shortfall.RARE
    worse = sorted(
        (t for t in tools.values() if t.success_rate < 1 / 2 and _is_telling(t.signals)),
        key=lambda tool: -tool.frequency,
    )[:_MAX_ADVICE]
    if not worse:
        return Shortfall.UNRIVALLED
    failures = [next(s for s in reversed(tool.signals) if not s.success) for tool in worse]
    others = " or ".join(code(signal.subject) for signal in failures)
    kind = pattern.key[1]
    if kind.startswith("instead of "):
        lesson = f"Where you would use {others}, use {code(name)} instead."
    else:
        lesson = f"To {vocabulary.phrase_of(kind)}, use {code(name)} rather than {others}."
    return Lesson(
        LessonType.TOOL_PREFERENCE,
        (*pattern.key, name),
        lesson,
        (*(signal for tool in worse for signal in tool.signals), *best.signals),
        problem=" ".join(f"{code(s.subject)} {s.problem or 'failed'}." for s in failures),
        advice=frozenset({f"use:{name}"}),
        negative=True,
    )


def _is_telling(failures: Sequence[Signal]) -> bool:
    """One failure may be a slip. A refusal, or an agent's own report, is meant."""
    is_meant = any(not one.conversation or one.problem == REFUSED for one in failures)
    return is_meant or _conversations(failures) > 1


def _guidance(pattern: Pattern) -> Lesson | Shortfall:
    if pattern.frequency < conf.MIN_USES():
        return Shortfall.RARE
    if pattern.success_rate <= conf.MIN_SUCCESS_RATE():
        return Shortfall.UNRELIABLE
    worked = tuple(signal for signal in pattern.signals if signal.success)
    if not (advice := worked[-1].advice):
        return Shortfall.GENERAL
    keys = frozenset(each.key for signal in worked for each in signal.advice)
    return Lesson(LessonType.GUIDANCE, pattern.key, _worded(advice), worked, advice=keys)


def _wish(pattern: Pattern) -> Lesson | Shortfall:
    wordings = Counter(signal.subject for signal in pattern.signals)
    ability = max(sorted(wordings), key=lambda each: wordings[each])
    return Lesson(
        LessonType.WISH,
        pattern.key,
        f"Missing ability: {ability}.",
        pattern.signals,
        advice=wishes.topics(ability),
        negative=True,
    )


def _worded(advice: Sequence[Advice]) -> str:
    return " ".join(each.text for each in advice if each.text)
