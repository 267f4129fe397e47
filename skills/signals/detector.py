"""All the signals of one conversation."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from conversations import tasks
from conversations.calls.roles import Role
from conversations.calls.steps import Step, reference, steps_of
from conversations.tasks import Task
from conversations.transcript import CallStatus, Origin, Transcript
from skills.mining import task_scores
from skills.signals import approaches, corrections, recoveries, surroundings, wishes
from skills.signals.signal import Signal, SignalType

BEST_RATING = 5
_INTERRUPTIONS = ("[Request interrupted", "<turn_aborted>")
_NO_RESULT = re.compile(
    r"\W*\Z|\W*(?:no (?:files|matches|results)|found 0|\(no output)", re.IGNORECASE
)


def signals_of(transcript: Transcript) -> list[Signal]:
    turns, cwd = transcript.turns, transcript.cwd
    all_steps = steps_of(turns, cwd)
    by_turn = {turn: list(own) for turn, own in groupby(all_steps, lambda step: id(step.turn))}
    found = [
        *recoveries.signals(all_steps, cwd),
        *surroundings.signals(all_steps),
        *(() if transcript.headless else corrections.signals(turns, cwd)),
        # Where an agent has a shell, what it "can't do" is an obstacle, and no missing ability.
        *(() if any(step.command for step in all_steps) else wishes.signals(turns)),
    ]
    corrected = {signal.turns[0] for signal in found if signal.type is SignalType.CORRECTION}
    parts = tasks.split(turns)
    # A verdict on the whole conversation is one event, so it goes to its largest task.
    main = max(parts, key=lambda task: len(task.calls), default=None)
    for task in parts:
        steps = [step for turn in task.turns for step in by_turn.get(id(turn), ())]
        succeeded = outcome(task, steps) if transcript.succeeded is None else transcript.succeeded
        counted = transcript.succeeded is None or task is main
        typed = " ".join(turn.text[:2000] for turn in task.typed)
        name = (task.request or task.turns[0]).key
        own = [
            *(_of_task(task, steps, succeeded, corrected) if counted else ()),
            *approaches.signals(
                steps, typed, succeeded, judged_failed=transcript.succeeded is False
            ),
        ]
        found += [replace(each, key=f"{name}:{each.key}", task=name) for each in own]
    return [
        replace(each, conversation=transcript.id, at=each.at or transcript.started_at)
        for each in found
    ]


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
