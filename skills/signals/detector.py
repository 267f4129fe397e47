"""All the signals of one conversation."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

from conversations.calls.roles import Role
from conversations.calls.steps import Step, reference, steps_of
from conversations.tasks import Task
from conversations.transcript import CallStatus, Origin, Transcript, Turn
from conversations.windows import Window
from skills.mining import task_scores
from skills.signals import approaches, corrections, recoveries, surroundings, wishes
from skills.signals.signal import Signal, SignalType

BEST_RATING = 5
_INTERRUPTIONS = ("[Request interrupted", "<turn_aborted>")
_NO_RESULT = re.compile(
    r"\W*\Z|\W*(?:no (?:files|matches|results)|found 0|\(no output)", re.IGNORECASE
)


@dataclass(frozen=True)
class Past:
    """What the turns before a window mean for the signals in it.

    ``tools`` are kept only until there is a shell. ``broken`` are the linters' rules.
    """

    has_shell: bool = False
    at_work: bool = False
    tools: frozenset[str] = frozenset()
    broken: frozenset[str] = frozenset()


class Detected(NamedTuple):
    """Each signal has its turn's position. ``window`` and ``past`` are for the next reading."""

    signals: list[tuple[int, Signal]]
    window: tuple[int, int]
    past: Past


def signals_of(transcript: Transcript) -> list[Signal]:
    found = detect(transcript, Window(transcript.turns), Past())
    return [signal for _position, signal in found.signals] if found else []


def detect(
    transcript: Transcript,
    window: Window,
    past: Past,
    earlier_calls: Callable[[int], Sequence[Turn]] = lambda count: (),
) -> Detected | None:
    """The window's signals, as they would be if all were read. None if it changes earlier ones."""
    turns, cwd = window.own_turns, transcript.cwd
    steps = steps_of(turns, cwd)
    now = _widened(past, turns, steps)
    if window.start and now != past:
        return None
    errors, unfinished = _errors(window, steps, cwd, earlier_calls)
    violations = [one for one in surroundings.signals(steps) if one.pattern[1] not in past.broken]
    positions = {reference(turn): at for at, turn in enumerate(turns, window.start)}
    placed = [
        *errors,
        *violations,
        *(
            ()
            if transcript.headless
            else corrections.signals(window.turns, cwd, at_work=now.at_work)
        ),
        # Where an agent has a shell, what it "can't do" is an obstacle, and no missing ability.
        *(() if now.has_shell else wishes.signals(turns, now.tools)),
    ]
    found = [(positions[one.turns[0]], one) for one in placed if one.turns[0] in positions]
    corrected = {one.turns[0] for one in placed if one.type is SignalType.CORRECTION}
    found += _of_tasks(transcript, window, steps, corrected)
    # A verdict on the whole conversation goes to a task that any growth may change.
    lead, start = window.next(unfinished) if transcript.succeeded is None else (0, 0)
    broken = {one.pattern[1] for one in violations if positions[one.turns[0]] < start}
    return Detected(
        [
            (at, replace(one, conversation=transcript.id, at=one.at or transcript.started_at))
            for at, one in found
        ],
        (lead, start),
        replace(now, broken=past.broken | broken),
    )


def _widened(past: Past, turns: Sequence[Turn], steps: Sequence[Step]) -> Past:
    if past.has_shell or any(step.command for step in steps):
        return Past(has_shell=True, at_work=True, broken=past.broken)
    tools = past.tools | {turn.call.name for turn in turns if turn.call}
    return replace(past, at_work=past.at_work or corrections.is_at_work(turns), tools=tools)


def _errors(
    window: Window, steps: list[Step], cwd: str, earlier_calls: Callable[[int], Sequence[Turn]]
) -> tuple[list[Signal], int | None]:
    """With the position of the first error on which calls that are yet to come may bear."""
    turns = window.own_turns
    if window.start and any(recoveries.error_of(step, cwd) for step in steps):
        steps = steps_of([*earlier_calls(recoveries.EARLIER_CALLS), *turns], cwd)
    positions = {id(turn): at for at, turn in enumerate(turns, window.start)}
    last_task = max(window.tasks, default=0)
    final = sum(positions.get(id(step.turn), -1) < last_task for step in steps)
    own = [one for one in recoveries.followed(steps, cwd) if id(one[0].turn) in positions]
    unfinished = (positions[id(failed.turn)] for failed, reach, _signal in own if reach >= final)
    return [signal for *_place, signal in own if signal], next(unfinished, None)


def _of_tasks(
    transcript: Transcript, window: Window, all_steps: Sequence[Step], corrected: set[str]
) -> Iterator[tuple[int, Signal]]:
    by_turn = {turn: list(own) for turn, own in groupby(all_steps, lambda step: id(step.turn))}
    # A verdict on the whole conversation is one event, so it goes to its largest task.
    main = max(window.tasks.values(), key=lambda task: len(task.calls), default=None)
    for position, task in window.tasks.items():
        steps = [step for turn in task.turns for step in by_turn.get(id(turn), ())]
        succeeded = outcome(task, steps) if transcript.succeeded is None else transcript.succeeded
        counted = transcript.succeeded is None or task is main
        typed = " ".join(turn.text[:2000] for turn in task.typed)
        name = (task.request or task.turns[0]).key
        for each in (
            *(_of_task(task, steps, succeeded, corrected) if counted else ()),
            *approaches.signals(
                steps, typed, succeeded, judged_failed=transcript.succeeded is False
            ),
        ):
            yield position, replace(each, key=f"{name}:{each.key}", task=name)


def outcome(task: Task, steps: Sequence[Step]) -> bool | None:
    """None for a task that used no tool, was cut short, or was handed to someone else."""
    if not steps or steps[-1].role is Role.DELEGATE:
        return None
    last = next(
        turn
        for turn in reversed(task.turns)
        if turn.call or turn.origin is Origin.AGENT or turn.text.startswith(_INTERRUPTIONS)
    )
    stopped = last.call and last.call.status in {CallStatus.REFUSED, CallStatus.CANCELLED}
    if stopped or last.text.startswith(_INTERRUPTIONS):
        return None
    if task_scores.unrecovered(steps):
        return False
    return True if any(step.worked for step in steps) else None


def _of_task(
    task: Task, steps: Sequence[Step], succeeded: bool | None, corrected: set[str]
) -> Iterator[Signal]:
    first = task.request or task.turns[0]
    if succeeded is not None:
        kind = SignalType.TASK_SUCCESS if succeeded else SignalType.TASK_FAILURE
        yield Signal(kind, "outcome", at=first.at, success=succeeded)
    searches = [step for step in steps if step.role is Role.SEARCH or step.purpose == "search"]
    if searches:
        hit = any(step.worked and not _NO_RESULT.match(step.call.output[:80]) for step in searches)
        yield Signal(SignalType.SEARCH_HIT, "search", at=first.at, success=hit)
    if task.request and steps:
        yield Signal(
            SignalType.PROMPT_QUALITY, "rating", at=first.at, rating=_rating(task, corrected)
        )


def _rating(task: Task, corrected: set[str]) -> int:
    """A request loses a point for each question before the work began, and for each correction."""
    start = next(index for index, turn in enumerate(task.turns) if turn.call)
    questions = sum(t.origin is Origin.AGENT and "?" in t.text[-300:] for t in task.turns[:start])
    return max(1, BEST_RATING - questions - sum(reference(t) in corrected for t in task.typed[1:]))
