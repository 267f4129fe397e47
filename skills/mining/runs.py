"""What is kept of each task for mining: its score, its request and the steps that worked."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from conversations.calls.roles import Role
from conversations.calls.steps import Step, reference, steps_of
from conversations.tasks import Task
from conversations.transcript import Origin, Transcript, Turn
from conversations.windows import Window
from skills.mining import requests, skill_loads, task_scores
from skills.mining.templates import Use, use_of

_MAX_USES = 400
_MAX_TYPED = 8000
_HOUSEKEEPING = frozenset({"chmod", "cp", "ln", "mkdir", "mv", "rm", "rmdir", "touch"})


@dataclass(frozen=True, slots=True)
class Run:
    """``asked`` is the turn in which the person asked to keep it, and ``title`` their name for it.

    ``tools`` is a digest of the task's combination of tools, and ``start`` its position.
    """

    conversation: str
    uses: tuple[Use, ...]
    request: str = ""
    score: int = 0
    typed_turns: int = 0
    calls: int = 0
    tools: str = ""
    tool_count: int = 0
    asked: str = ""
    title: str = ""
    start: int = 0

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(use.name for use in self.uses)


def runs_of(transcript: Transcript, window: Window | None = None) -> list[Run]:
    """In the window, unless it ``looks_back``, or else in the whole transcript."""
    runs: list[Run] = []
    earlier: tuple[Task, list[Step]] | None = None
    for start, task in (window or Window(transcript.turns)).tasks.items():
        steps, own = steps_of(task.turns, transcript.cwd), []
        if ask := task_scores.request_to_keep(task):
            has_work = any(step.is_work for step in steps)
            source = earlier if earlier and not has_work else (task, steps)
            own += _asked_for(transcript.id, ask, *source)
        if transcript.succeeded is not False:
            own += _succeeded(transcript.id, task, steps)
        if any(step.is_work for step in steps) or (steps and not earlier):
            earlier = (task, steps)
        runs += [replace(run, start=start) for run in own]
    return runs


def looks_back(window: Window) -> bool:
    """“Keep that as a skill” may mean any task before it."""
    return window.start > 0 and any(map(task_scores.request_to_keep, window.tasks.values()))


def _succeeded(conversation: str, task: Task, steps: list[Step]) -> list[Run]:
    """A follow-up that ended in an error does not undo the work that was finished before it."""
    if failure := task_scores.unrecovered(steps):
        at = next(n for n, turn in enumerate(task.turns) if turn is failure.turn)
        end = max((n for n in range(at) if task.turns[n].origin is Origin.TYPED), default=-1)
        task = Task(task.turns[: end + 1])
        calls = len(task.calls)
        steps = [step for step in steps if step.position < calls]
        if task_scores.unrecovered(steps):
            return []
    # Steps that a loaded skill spelled out would only teach that skill again.
    taught = " ".join(load.text for load in skill_loads.loads(task.turns))
    own = [step for step in steps if step.is_work and step.worked and step.name not in taught]
    return [_run(conversation, task, steps, own)] if len({s.name for s in own}) > 1 else []


def _asked_for(conversation: str, ask: Turn, task: Task, steps: list[Step]) -> list[Run]:
    if any(step.role is Role.EDIT and "SKILL.md" in str(step.arguments) for step in steps):
        return []  # The agent wrote the skill itself.
    at = next((n for n, turn in enumerate(task.turns) if turn is ask), len(task.turns))
    before = {id(turn) for turn in task.turns[:at]}
    worked = [step for step in steps if step.worked]
    worked = [step for step in worked if id(step.turn) in before] or worked
    work = [step for step in worked if step.is_work or _changes_files(step)]
    kept = work if len(work) > 1 else [s for s in worked if not s.command or s.is_work] or worked
    if not kept:
        return []
    return [_run(conversation, task, steps, kept, ask)]


def _changes_files(step: Step) -> bool:
    """An edit of the code is this task's own. Clearing or copying files is part of the routine."""
    return step.command is not None and step.role is Role.EDIT and step.program in _HOUSEKEEPING


def _run(
    conversation: str,
    task: Task,
    steps: Sequence[Step],
    kept: Sequence[Step],
    ask: Turn | None = None,
) -> Run:
    named = ask and re.search(
        r"\b(?:called|named|(?:call|name) it)\s+(?:[\"'`“]([^\"'`”\n]{1,64})|([\w-]{1,64}))",
        ask.text,
    )
    title = (named[1] or named[2]) if named else ""
    typed = " ".join(turn.text[:2000] for turn in task.typed).lower()[:_MAX_TYPED]
    for word in re.findall(r"[^\W_]+", title.lower()):
        typed = re.sub(rf"\b{word}\b", "", typed)  # What the skill is named for does not vary.
    uses: list[Use] = []
    results = ""
    for step in kept[-_MAX_USES:]:
        if uses and uses[-1].name == step.name and not ask:
            uses.pop()
        uses.append(use_of(step, reference(step.turn), typed if step.command else typed + results))
        if not step.command:
            results = f"{results} {step.call.output[:2000].lower()}"[-_MAX_TYPED:]
    tools = task.tools
    return Run(
        conversation,
        tuple(uses),
        requests.gist(title.replace("-", " "))
        or requests.gist(task.request.text if task.request else ""),
        task_scores.score(task, steps),
        len(task.typed),
        len(task.calls),
        hashlib.sha256(ascii(sorted(tools)).encode()).hexdigest()[:16],
        len(tools),
        reference(ask) if ask else "",
        title,
    )
