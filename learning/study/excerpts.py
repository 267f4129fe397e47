"""A conversation as a reader sees it: all that was typed, and a line on what had just happened."""

from collections import Counter
from collections.abc import Iterator, Sequence

from conversations.calls import details
from conversations.calls.steps import Step, steps_of
from conversations.transcript import CallStatus, Origin, Turn
from conversations.turn_text import text_of
from foundation.text.served import without_served
from learning.study.kinds import is_asked_for

# Of a longer turn, which is mostly something pasted, the beginning and the end are shown.
LONGEST_TYPED = 2400

_AGENT_CHARS, _REFUSED_CHARS, _RAN_CHARS, _COMMAND_CHARS = 110, 120, 150, 60
# A person who asks to keep the work needs the reader to see all of it.
_TRACE_CHARS, _TRACED_COMMAND_CHARS = 2000, 300
# A longer turn explains itself.
_NEEDS_CONTEXT = 240
_TIMES_SHOWN = 5


class Excerpts:
    """For one packet, in which a step that has been shown often is left out from then on."""

    def __init__(self, longest: int) -> None:
        self._longest = min(longest, LONGEST_TYPED)
        self._shown: Counter[str] = Counter()

    def passages(self, turns: Sequence[Turn], cwd: str) -> Iterator[tuple[int, list[str]]]:
        """The lines up to each typed turn and up to the end, with the number of turns so far."""
        in_full = any(turn.origin is Origin.TYPED and is_asked_for(turn.text) for turn in turns)
        start = 0
        for index, turn in enumerate(turns):
            if turn.origin is Origin.TYPED and (typed := without_served(turn.text).strip()):
                before = turns[start:index]
                lines = self._ran(before, cwd, in_full) + _last_move(before, typed)
                yield index + 1, [*lines, f"person: {ends(typed, self._longest)}"]
                start = index + 1
        if start < len(turns):
            yield len(turns), self._ran(turns[start:], cwd, in_full)

    def _ran(self, turns: Sequence[Turn], cwd: str, in_full: bool) -> list[str]:
        steps = [step for step in steps_of(turns, cwd) if step.worked and step.is_work]
        if in_full:
            shown = dict.fromkeys(_worded(step, _TRACED_COMMAND_CHARS) for step in steps)
            line = ends("; ".join(shown), min(_TRACE_CHARS, self._longest))
        else:
            latest = {step.name: _worded(step, _COMMAND_CHARS) for step in steps}
            fresh = {
                name: text for name, text in latest.items() if self._shown[name] < _TIMES_SHOWN
            }
            self._shown.update(fresh.keys())
            line = details.clip("; ".join(fresh.values()), _RAN_CHARS)
        return [f"ran: {line}"] if line else []


def ends(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit * 3 // 4]} […] {text[-limit // 4 :]}"


def _last_move(turns: Sequence[Turn], typed: str) -> list[str]:
    last = next((t for t in reversed(turns) if t.call or t.origin is Origin.AGENT), None)
    if last and last.call and last.call.status in (CallStatus.REFUSED, CallStatus.CANCELLED):
        return [f"refused: {details.clip(details.one_line(text_of(last)[:1000]), _REFUSED_CHARS)}"]
    said = next((t.text for t in reversed(turns) if t.origin is Origin.AGENT and t.text), "")
    if not said or len(typed) > _NEEDS_CONTEXT:
        return []
    said = " ".join(without_served(said[-1000:]).split())
    tail = said if len(said) <= _AGENT_CHARS else "…" + said[-_AGENT_CHARS:].split(" ", 1)[-1]
    return [f"agent: {tail}"]


def _worded(step: Step, longest: int) -> str:
    if not step.command:
        return step.name
    if len(step.command.text) <= longest:
        return details.one_line(step.command.text)
    flags = (word.partition("=")[0] for word in step.command.words if word.startswith("--"))
    return " ".join([step.name, *dict.fromkeys(flag for flag in flags if " " not in flag)])
