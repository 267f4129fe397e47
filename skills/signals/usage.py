"""Where a conversation loaded a skill, and how the task went from there."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from conversations.calls import details
from conversations.calls.details import code
from conversations.calls.steps import Step, reference, steps_of
from conversations.tasks import Task
from conversations.transcript import Origin, Transcript, Turn
from conversations.windows import Window
from skills.mining import skill_loads
from skills.signals import corrections, detector, recoveries
from skills.signals.signal import Signal

# A correction later than this is about whatever the work has moved on to.
_FOLLOW_UPS = 3
_MAX_NOTE = 300


@dataclass(frozen=True, slots=True)
class Trouble:
    """``note`` is a line for the skill. ``step`` went wrong, and ``instead`` did its job."""

    note: str
    turns: tuple[str, ...]
    step: str = ""
    instead: str = ""


@dataclass(frozen=True, slots=True)
class Usage:
    """``used`` is false where the agent read the skill and did nothing more."""

    name: str
    position: int
    turn: Turn
    used: bool
    succeeded: bool | None
    correction: Trouble | None
    errors: tuple[Trouble, ...]


def usages(
    transcript: Transcript, window: Window | None = None, *, at_work: bool = False
) -> Iterator[Usage]:
    """In the window, or else in the whole transcript."""
    window = window or Window(transcript.turns)
    turns = window.turns
    if not (loads := list(skill_loads.loads(turns))):
        return
    said = corrections.signals(turns, transcript.cwd, at_work=at_work)
    corrected = {signal.turns[0]: signal for signal in said}
    for position, task in window.tasks.items():
        start = position - window.lead
        end = start + len(task.turns)
        own = [load for load in loads if start <= load.index < end]
        for name in dict.fromkeys(load.name for load in own):
            at = min(load.index for load in own if load.name == name)
            rest = Task([*turns[at + 1 : end]])
            steps = steps_of(rest.turns, transcript.cwd)
            verdict = transcript.succeeded
            yield Usage(
                name,
                window.lead + at,
                turns[at],
                any(load.invoked for load in own if load.name == name) or bool(steps),
                detector.outcome(rest, steps) if verdict is None else verdict,
                # The turn that opens the next task may still be a complaint about this one.
                _correction(turns, at, end + 1, corrected),
                tuple(_error(each, steps) for each in recoveries.signals(steps, transcript.cwd)),
            )


def _correction(
    turns: Sequence[Turn], start: int, end: int, corrected: dict[str, Signal]
) -> Trouble | None:
    replies = [n for n in range(start, min(end, len(turns))) if turns[n].origin is Origin.TYPED]
    for at in replies[:_FOLLOW_UPS]:
        signal = corrected.get(reference(turns[at]))
        if signal and (signal.advice or not turns[at].text.rstrip().endswith("?")):
            words = signal.advice[0].text if signal.advice else corrections.as_rule(turns[at].text)
            before, after = steps_of(turns[start:at]), steps_of(turns[at:end])
            named = [step for step in before if step.program.lower() in words.lower().split()]
            wrong = next((step for step in reversed(named or before) if step.is_work), None)
            instead = _stand_in(wrong, after) if wrong else ""
            evidence = (reference(turns[start]), *signal.turns)
            step = wrong.name if wrong and instead and instead.split()[0] in words else ""
            return Trouble(details.clip(words, _MAX_NOTE), evidence, step, instead if step else "")
    return None


def _error(signal: Signal, steps: Sequence[Step]) -> Trouble:
    cure = " ".join(advice.text for advice in signal.advice)
    note = f"{code(signal.subject)} has failed with “{signal.problem}”. {cure}".strip()
    swapped = [a.key.removeprefix("use:") for a in signal.advice if a.key.startswith("use:")]
    instead = next((name for name in swapped if any(s.name == name for s in steps)), "")
    return Trouble(note, signal.turns, signal.subject, instead)


def _stand_in(wrong: Step, later: Sequence[Step]) -> str:
    alike = (step for step in later if step.worked and step.purpose == wrong.purpose != "")
    return next((step.name for step in alike if step.name != wrong.name), "")
