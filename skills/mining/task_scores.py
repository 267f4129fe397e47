"""Scores a task, and decides whether it is a candidate for a skill."""

from collections.abc import Sequence

from conversations.calls.steps import Step
from conversations.tasks import Task
from conversations.transcript import Turn
from skills import conf
from skills.keep_requests import asks_to_keep

_STEPS_OF_A_WAY_AROUND = 3


def score(task: Task, steps: Sequence[Step]) -> int:
    base = conf.SCORE_AFTER_ERROR() if unrecovered(steps) else conf.SCORE_BASE()
    variety = 5 * min(len(task.tools), 4) + 5 * min(len(task.typed), 4)
    return min(100, base + variety + 2 * min(len(task.calls), 5))


def is_candidate(*, score: int, typed_turns: int, calls: int, new_tools: int) -> bool:
    """``new_tools`` is the size of the task's combination of tools, or 0 if it was seen before."""
    if typed_turns < conf.MIN_TYPED_TURNS():
        return False
    varied = calls >= conf.MIN_CALLS() or new_tools >= conf.MIN_NEW_TOOLS()
    return score >= conf.HIGH_SCORE() or (varied and score >= conf.MIN_SCORE())


def unrecovered(steps: Sequence[Step]) -> Step | None:
    """The last failed step that was neither made to work nor left behind by other work."""
    later: set[str] = set()
    worked_since = 0
    for step in reversed(steps):
        if not step.is_work:
            continue
        if step.worked:
            later |= {step.name, step.purpose or step.name}
            worked_since += 1
        elif step.failed and worked_since < _STEPS_OF_A_WAY_AROUND:
            replaced = worked_since and _was_replaced(step, steps)
            if not ({step.name, step.purpose} & later or replaced):
                return step
    return None


def _was_replaced(failed: Step, steps: Sequence[Step]) -> bool:
    """Whether another tool was given the same input, and worked."""
    return any(
        step.worked
        and step.is_work
        and step.position > failed.position
        and step.role is failed.role
        and inputs(step)
        and inputs(step) == inputs(failed)
        for step in steps
    )


def inputs(step: Step) -> frozenset[str]:
    if step.command:
        return frozenset(word for word in step.command.words[1:] if not word.startswith("-"))
    return frozenset(value for value in step.arguments.values() if isinstance(value, str))


def request_to_keep(task: Task) -> Turn | None:
    """The turn in which the person asked to keep the work as a skill."""
    return next((turn for turn in task.typed if asks_to_keep(turn.text)), None)
