"""Errors, and how the agent got past them."""

from collections.abc import Iterator, Sequence

from conversations.calls import details, errors, vocabulary
from conversations.calls.details import code
from conversations.calls.roles import Role
from conversations.calls.steps import Step, reference
from skills.mining import task_scores, templates
from skills.signals import changes
from skills.signals.signal import Advice, Signal, SignalType, Topic

_CALLS_TO_RECOVER = 15
_NEARBY_STEPS = 120
_SPECIFIC_WORDS = 4
# How far back what is said of an error may depend on other calls. A few of them have no step.
EARLIER_CALLS = _CALLS_TO_RECOVER + _NEARBY_STEPS + 25


def signals(steps: Sequence[Step], cwd: str = "") -> Iterator[Signal]:
    """One signal for each time an error came up, however often it repeated before it was cured."""
    return (signal for _failed, _reach, signal in followed(steps, cwd) if signal)


def followed(steps: Sequence[Step], cwd: str) -> Iterator[tuple[Step, int, Signal | None]]:
    """Each error, with the index of the last step that had or would have had a say about it."""
    found = {index: error for index, step in enumerate(steps) if (error := error_of(step, cwd))}
    repeats: set[int] = set()
    cures: set[tuple[str, int]] = set()
    for index, error in found.items():
        if index in repeats:
            continue
        failed = steps[index]
        retry, advice, reach = _recovery(steps, index, found, repeats)
        if retry and (error, retry.position) in cures:
            yield failed, reach, None
            continue
        if retry:
            cures.add((error, retry.position))
        if advice and all(each.key.startswith("option:") for each in advice):
            error = errors.cause(error)  # How the shell tool is called holds for every command.
        specific = errors.is_setup(error) or len(error.split()) >= _SPECIFIC_WORDS
        signal = Signal(
            SignalType.PATTERN,
            f"error:{failed.turn.key}",
            at=failed.turn.at,
            pattern=(Topic.ERROR, "" if specific else failed.program, error),
            success=retry is not None,
            subject=details.scrub(failed.name),
            problem=error,
            example=_example(retry) if retry and retry.command and advice else "",
            sandboxed="sandbox" in failed.call.output[:2000].lower(),
            advice=tuple(advice),
            turns=tuple(reference(step.turn) for step in (failed, retry) if step),
        )
        yield failed, reach, signal


def error_of(step: Step, cwd: str = "") -> str:
    """The normalised error, or nothing if the failure has nothing to teach."""
    if not step.failed or step.role is Role.DELEGATE:
        return ""
    if not step.command and not step.is_work:
        return ""
    if (step.command or step.purpose) and errors.is_defect(step.call.output):
        return ""
    error = errors.signature(step.call.output, cwd)
    return error if step.is_work or errors.is_setup(error) else ""


def _recovery(
    steps: Sequence[Step], index: int, found: dict[int, str], repeats: set[int]
) -> tuple[Step | None, list[Advice], int]:
    error, last, reach = found[index], index, index
    for at in range(index + 1, len(steps)):
        failed, step = steps[last], steps[at]
        if step.position - failed.position > _CALLS_TO_RECOVER:
            return None, [], max(at, reach)
        if step.position == failed.position or not _is_retry(failed, step, error):
            continue
        if found.get(at) == error:
            repeats.add(at)
            last = at
        elif step.worked:
            earlier = steps[max(0, last - _NEARBY_STEPS) : last]
            advice = changes.between(failed, step, earlier, steps[last + 1 : at], error)
            return step, advice, max(at, reach)
        elif step.failed:
            reach = at + _NEARBY_STEPS
            if confirmed := _confirmed(failed, step, steps[at + 1 : reach]):
                return *confirmed, reach
    return None, [], len(steps)


def _confirmed(
    failed: Step, retry: Step, later: Sequence[Step]
) -> tuple[Step, list[Advice]] | None:
    """A change cured this error and met another. It counts once a call that kept it has worked."""
    tried = list(changes.of_setting(failed, retry))
    for step in later if tried else ():
        if step.worked and (kept := [a for a in changes.of_setting(failed, step) if a in tried]):
            return step, kept
    return None


def _is_retry(failed: Step, step: Step, error: str) -> bool:
    if failed.name == step.name or changes.adds_flags(failed, step):
        return True
    if not failed.command or not step.command:
        return False
    if step.is_work and step.command.words[-len(failed.command.words) :] == failed.command.words:
        return True  # The same command inside a wrapper, known or not.
    if vocabulary.without_launcher(failed.name) == vocabulary.without_launcher(step.name):
        return True
    if not errors.is_setup(error):
        return False
    given = failed.command.words[1:]
    if step.is_work and given and step.command.words[-len(given) :] == given:
        return True  # Another program, told the same.
    same_input = task_scores.inputs(failed) and task_scores.inputs(failed) == task_scores.inputs(
        step
    )
    same_purpose = failed.purpose and failed.purpose == step.purpose
    return bool(same_purpose or (same_input and failed.role is step.role))


def _example(step: Step) -> str:
    return code(details.clip(templates.render_step(step), 160))
