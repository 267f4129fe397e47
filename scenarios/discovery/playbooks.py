"""A playbook from the tool calls that served a group of requests: the steps that most took."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from conversations.calls import vocabulary
from conversations.calls.roles import Role, role_of_tool, words_of
from conversations.tasks import command_of
from conversations.transcript import ToolCall
from foundation.text import shell
from learning.study.checks import code_in
from scenarios import request_words

MAX_STEPS = 8

_COMMON_SHARE = 0.5
_GRANTED_SHARE = 0.25
_LONGEST_COMMAND = 80
# Looking around and the agent's own bookkeeping: no agent needs to be told to do these.
_ROUTINE_PROGRAMS = request_words.listed(
    "awk cat cd cut echo find grep head jq ls nl printf pwd rg sed sleep sort tail test tr true wc "
    "which xargs"
)
_ROUTINE_TOOL = re.compile(
    r"read|view|grep|glob|ls|(?:read|view|list|search)_(?:files?|dir\w*)|todo_?\w+|task\w*|agent"
    r"|think|calculat\w+|update_plan|\w*plan_?mode|write_stdin|tool_?search|ask_?user\w*|wait\w*"
)
_EFFECTS = (
    request_words.listed("add book buy create open order place schedule"),
    request_words.listed("adjust change downgrade edit modify reschedule update upgrade"),
    request_words.listed("cancel close delete refund remove"),
)
_SKILL_FILE = re.compile(r"[/\\]([\w-]{1,64})[/\\]+SKILL\.md")
_EDIT = "Edit the files concerned."
_IF_GRANTED = "If the request can be met, call"
_PORTABLE = re.compile(rf"Run `(?:git|gh)\b|(?:Call|{_IF_GRANTED}) `|{_EDIT}")
_CALLED = re.compile(r"Call `([^`]+)`")


@dataclass(frozen=True, slots=True)
class Run:
    """The calls that worked for one request."""

    calls: Sequence[ToolCall]
    conversation: str
    project: str | None = None


@dataclass
class _Step:
    places: list[float] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    wordings: dict[str, list[Run]] = field(default_factory=lambda: defaultdict(list))


def draft(runs: Sequence[Run], title: str = "") -> list[str]:
    asked, runs = len(runs), [run for run in runs if run.calls]
    if len(runs) < _COMMON_SHARE * asked:
        return []  # Most were answered in words, so the few calls were for something else.
    shared = len({run.project for run in runs}) > 1
    steps: dict[str, _Step] = defaultdict(_Step)
    for run in runs:
        taken = [step for call in run.calls for step in _steps(call)]
        firsts = list(dict.fromkeys(general for general, _ in taken))
        for place, general in enumerate(firsts):
            steps[general].places.append((place + 0.5) / len(firsts))
            steps[general].runs.append(run)
        for general, exact in dict.fromkeys(taken):
            steps[general].wordings[exact].append(run)

    def is_common(among: list[Run], of: int) -> bool:
        """One repository's commands must not end up in a playbook that serves others."""
        sources = {run.project if shared else run.conversation for run in among}
        return len(sources) > 1 and len(among) >= _COMMON_SHARE * of

    common = [general for general, step in steps.items() if is_common(step.runs, len(runs))]
    kept = sorted(common, key=lambda general: -len(steps[general].runs))[:MAX_STEPS]
    playbook = []
    for general in sorted(kept, key=lambda general: fmean(steps[general].places)):
        step = steps[general]
        exact, using = max(step.wordings.items(), key=lambda pair: len(pair[1]))
        playbook.append(exact if is_common(using, len(step.runs)) else general)
    if len(playbook) < MAX_STEPS and {_role(step) for step in playbook} == {Role.LOOKUP}:
        playbook += _when_granted(steps, len(runs), title)
    return [] if playbook == [_EDIT] else playbook


def _when_granted(steps: dict[str, _Step], runs: int, title: str) -> list[str]:
    """Many requests end after the look-ups, refused or withdrawn. The rest show what is done."""
    acting = [name for name in sorted(steps) if _role(name) is Role.ACTION]
    acting = [name for name in acting if not _are_at_odds(title, _tool(name))]
    if not acting:
        return []
    name = max(acting, key=lambda each: len(steps[each].runs))
    taken = steps[name].runs
    if len({run.conversation for run in taken}) < 2 or len(taken) < _GRANTED_SHARE * runs:
        return []
    return [_IF_GRANTED + name.removeprefix("Call")]


def _are_at_odds(title: str, tool: str) -> bool:
    """Someone who can't cancel may settle for a change, which is still not what was asked for."""
    verbs = [*words_of(title)[:1], *words_of(tool)[:1]]
    return sum(not effect.isdisjoint(verbs) for effect in _EFFECTS) > 1


def _tool(step: str) -> str:
    return called[1] if (called := _CALLED.match(step)) else ""


def _role(step: str) -> Role | None:
    return role_of_tool(tool) if (tool := _tool(step)) else None


def is_worth_a_card(runs: Sequence[Run], playbook: Sequence[str]) -> bool:
    """A coding agent needs no playbook for git, editing and the usual checks. A request that gets
    no more than those is listed under what the person keeps saying."""
    calls = [call for run in runs for call in run.calls]
    if not any(command_of(call) or role_of_tool(call.name) is Role.EDIT for call in calls):
        return True
    commands = [one for step in playbook for code in code_in(step) for one in shell.split(code)]
    return any(
        vocabulary.role_of_command(command) is Role.ACTION
        and vocabulary.purpose_of(command.name) not in vocabulary.CHECKS - {"build"}
        for command in commands
    )


def home(runs: Sequence[Run], playbook: Sequence[str]) -> str | None:
    """The project that the playbook is for. None if it would hold in any."""
    projects = {run.project for run in runs if run.calls}
    own = {step for step in playbook if not _PORTABLE.match(step)}
    if not playbook or (len(projects) > 1 and not own):
        return None
    # Two repositories that share `make lint` say nothing about a third.
    uses = Counter(
        run.project
        for run in runs
        for call in run.calls
        for step in _steps(call)
        if len(projects) == 1 or not own.isdisjoint(step)
    )
    return uses.most_common(1)[0][0]


def skills(runs: Sequence[Run]) -> list[str]:
    """Skills that the agent loaded for two or more of the requests."""
    loaded = Counter(name for run in runs for name in {_skill(call) for call in run.calls} - {""})
    return sorted(name for name, count in loaded.items() if count > 1)


def _skill(call: ToolCall) -> str:
    values = [value for value in call.arguments.values() if isinstance(value, str)]
    if "skill" in call.name.lower():
        return next((value for value in values if re.fullmatch(r"[\w:-]{1,64}", value)), "")
    if role_of_tool(call.name) is Role.EDIT:
        return ""
    return next((found[1] for value in values if (found := _SKILL_FILE.search(value))), "")


def _steps(call: ToolCall) -> Iterator[tuple[str, str]]:
    """Each step of the call, in general words and in its exact ones."""
    if line := command_of(call):
        for command in shell.split(line):
            if command.program == "apply_patch":
                yield _EDIT, _EDIT
            elif command.program not in _ROUTINE_PROGRAMS:
                is_short = len(command.text) <= _LONGEST_COMMAND and "\n" not in command.text
                exact = command.text if is_short else command.name
                yield f"Run `{command.name}`.", f"Run `{exact}`."
    elif role_of_tool(call.name) is Role.EDIT:
        yield _EDIT, _EDIT
    elif not _ROUTINE_TOOL.fullmatch(call.name.lower()) and not _skill(call):
        named = ", ".join(sorted(call.arguments))
        general = f"Call `{call.name[:100]}`."
        yield (
            general,
            f"Call `{call.name[:100]}` with {named}." if 0 < len(named) <= 200 else general,
        )
