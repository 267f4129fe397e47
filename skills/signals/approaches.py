"""How a task was gone about: which tool served which purpose, and with what settings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from conversations.calls import details, errors, vocabulary
from conversations.calls.details import code
from conversations.calls.roles import Role, words_of
from conversations.calls.steps import Step, reference
from conversations.transcript import CallStatus
from skills.mining import task_scores, templates
from skills.signals import changes, recoveries
from skills.signals.signal import REFUSED, Advice, Signal, SignalType, Topic

_STEPS_TO_SWITCH = 4
_LOOKUPS_REMEMBERED = 12
_MAX_SEQUENCE = 12
_EVERYDAY_SETTINGS = frozenset({"CI", "DEBUG", "PAGER", "GIT_PAGER", "NO_COLOR", "IFS", "TERM"})


def signals(
    steps: Sequence[Step], typed: str, succeeded: bool | None, *, judged_failed: bool
) -> Iterator[Signal]:
    """The last use in a task decides: a test that failed and then passed has worked.

    No approach has worked in a conversation that was ``judged_failed`` as a whole.
    """
    settled = [step for step in steps if step.worked or step.failed or _refused(step)]
    found = [*_tools(settled), *_switches(settled), *_ways(settled), *_sources(settled, typed)]
    for signal in {(each.pattern, each.subject): each for each in found}.values():
        yield replace(signal, success=False) if judged_failed and signal.advice else signal
    done = [s for s in steps if s.worked and s.is_work and s.role is not Role.ROUTINE]
    names = tuple(dict.fromkeys(details.scrub(step.name) for step in done))
    if 1 < len(names) <= _MAX_SEQUENCE and succeeded is not None:
        signal = _signal(done[-1], (Topic.SEQUENCE, *names), " → ".join(names))
        yield replace(signal, success=succeeded)


def _signal(step: Step, pattern: tuple[str, ...], subject: str, *advice: Advice) -> Signal:
    return Signal(
        SignalType.PATTERN,
        ":".join([*pattern, subject]),
        at=step.turn.at,
        pattern=pattern,
        success=step.worked,
        subject=subject,
        advice=advice,
        turns=(reference(step.turn),),
    )


def _refused(step: Step) -> bool:
    return step.status is CallStatus.REFUSED


def _tool_signal(step: Step, kind: str) -> Signal:
    signal = _signal(step, (Topic.TOOL, kind), details.scrub(step.name))
    if step.worked:
        return signal
    problem = REFUSED if _refused(step) else f"failed with “{errors.signature(step.call.output)}”"
    return replace(signal, problem=problem.removesuffix(" with “”"))


def _tools(steps: Sequence[Step]) -> Iterator[Signal]:
    for step in steps:
        if step.purpose and (not step.failed or recoveries.error_of(step)):
            yield _tool_signal(step, step.purpose)


def _switches(steps: Sequence[Step]) -> Iterator[Signal]:
    """One tool was given up for another, where no known purpose says that they are alike."""
    last_worked = {step.name: step.position for step in steps if step.worked}
    for index, step in enumerate(steps):
        if step.worked or last_worked.get(step.name, -1) > step.position or not _replaceable(step):
            continue
        for other in steps[index + 1 : index + 1 + _STEPS_TO_SWITCH]:
            if other.worked and other.position > step.position and _stands_in(other, step):
                if not step.purpose or step.purpose != other.purpose:
                    kind = f"instead of {details.scrub(step.name)}"
                    yield from (_tool_signal(step, kind), _tool_signal(other, kind))
                break


def _replaceable(step: Step) -> bool:
    if _browses(step):
        return True
    if _refused(step):
        return step.role is Role.SEARCH or (step.is_work and step.role is not Role.ROUTINE)
    return bool(recoveries.error_of(step))


def _browses(step: Step) -> bool:
    return not step.command and "web" in words_of(step.name)


def _stands_in(other: Step, given_up: Step) -> bool:
    if other.role is Role.SEARCH or given_up.role is Role.SEARCH:
        return other.role is given_up.role
    if _browses(given_up):
        fetches = {"gh", "glab", "curl", "wget", "browser"} & set(words_of(other.program))
        return other.role is Role.LOOKUP or bool(fetches)
    if not other.is_work:
        return False
    same_input = task_scores.inputs(other) & task_scores.inputs(given_up)
    if other.command or given_up.command:
        return bool(same_input) or other.purpose == given_up.purpose != ""
    if other.role is Role.LOOKUP and given_up.role is Role.ACTION:
        # Looking something up after an action failed is a diagnosis, not another way to do it.
        return bool(same_input) and task_scores.inputs(other) == task_scores.inputs(given_up)
    return True


def _ways(steps: Sequence[Step]) -> Iterator[Signal]:
    commands = [step for step in steps if step.command and step.is_work and not _refused(step)]
    for step in commands:
        bare = vocabulary.without_launcher(step.name)
        if bare != step.name and step.program not in {"npx", "python", "python3"}:
            launcher = step.name.removesuffix(bare).strip()
            text = f"Run this project's tools through {code(launcher)}, as in {_shown(step)}."
            pattern = (Topic.APPROACH, "launcher", launcher)
            yield _signal(step, pattern, launcher, Advice(f"use:{step.name}", text))
        elif step.purpose and (step.purpose != "check" or step.name.endswith(("check", " ci"))):
            text = f"To {vocabulary.phrase_of(step.purpose)}, use {code(_invocation(step))}."
            # Any agent would think of a toolchain's own command, so that is no advice.
            advice = [Advice(f"use:{step.name}", text), Advice(f"purpose:{step.purpose}", "")]
            name = details.scrub(step.name)
            # And "to deploy, use…" is none without the when, which rules can't tell.
            own = advice if step.role is Role.ACTION and step.purpose in vocabulary.CHECKS else ()
            yield _signal(step, (Topic.APPROACH, "command", name), name, *own)
    yield from _settings(commands)


def _settings(commands: Sequence[Step]) -> Iterator[Signal]:
    """A setting is a habit only if the program never worked with another value, or without it."""
    by_program: dict[str, list[Step]] = {}
    for step in commands:
        by_program.setdefault(step.program, []).append(step)
    for program, uses in by_program.items():
        last = uses[-1]
        for name, value in last.env.items():
            constant = all(step.env.get(name) == value for step in uses if step.worked)
            plain = not (name in _EVERYDAY_SETTINGS or details.shape_of(value) or "$" in value)
            if constant and plain and program not in {"bash", "sh"}:
                pattern = (Topic.APPROACH, "setting", program, name, value[:80])
                yield _signal(last, pattern, f"{name} for {program}", changes.setting(last, name))


def _sources(steps: Sequence[Step], typed: str) -> Iterator[Signal]:
    """An action was given an id that the person never said, and that a look-up returned."""
    lookups: list[Step] = []
    for step in steps:
        if step.command or _refused(step):
            continue
        if step.role is Role.LOOKUP:
            lookups = [*lookups[-_LOOKUPS_REMEMBERED:], step]
        elif step.role is Role.ACTION:
            for name, values in changes.leaves(step.arguments).items():
                if source := changes.source_of([v for v in values if v not in typed], lookups):
                    pattern = (Topic.APPROACH, "source", step.name, name, source.name)
                    subject = f"{name} from {source.name} for {step.name}"
                    yield _signal(step, pattern, subject, changes.taken_from(step, name, source))


def _invocation(step: Step) -> str:
    program = templates.use_of(step, "").parts[0].label
    return details.scrub(program + step.name.removeprefix(step.program))


def _shown(step: Step) -> str:
    return code(details.clip(templates.render_step(step), 100))
