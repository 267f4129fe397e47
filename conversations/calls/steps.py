"""Tool calls as steps: one for each command of a shell line, and one for any other call."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

from conversations.calls import errors, vocabulary
from conversations.calls.roles import Role, role_of_tool
from conversations.tasks import command_of
from conversations.transcript import CallStatus, ToolCall, Turn
from foundation.text import shell

_WORK = frozenset({Role.ROUTINE, Role.STOCK, Role.LOOKUP, Role.ACTION})
_MAX_COMMANDS = 40
_ABSOLUTE = re.compile(r"[/~$]|[A-Za-z]:[\\/]|\.\.")


@dataclass(frozen=True)
class Step:
    """``position`` counts calls, so the commands of one line share it."""

    name: str
    role: Role
    status: CallStatus
    turn: Turn
    call: ToolCall
    position: int
    command: shell.Command | None = None
    directory: str = ""
    upstream: str = ""

    @property
    def is_work(self) -> bool:
        """False for what every agent does all day: looking, editing and delegating."""
        return self.role in _WORK

    @property
    def worked(self) -> bool:
        return self.status is CallStatus.OK

    @cached_property
    def failed(self) -> bool:
        """True for a failure that says something about the work, not about the harness."""
        return self.status is CallStatus.FAILED and not errors.is_noise(self.call.output)

    @cached_property
    def purpose(self) -> str:
        if not self.is_work or self.role is Role.ROUTINE:
            return ""
        return vocabulary.purpose_of(self.name, shell=self.command is not None)

    @property
    def program(self) -> str:
        return self.command.program if self.command else self.name

    @property
    def env(self) -> dict[str, str]:
        return dict(self.command.env) if self.command else {}

    @property
    def arguments(self) -> dict[str, Any]:
        return self.call.arguments


def reference(turn: Turn) -> str:
    return turn.id or turn.key


def steps_of(turns: Sequence[Turn], cwd: str = "") -> list[Step]:
    steps: list[Step] = []
    for position, (turn, call) in enumerate((turn, turn.call) for turn in turns if turn.call):
        if line := command_of(call):
            steps += _shell_steps(turn, call, position, _relative(line, cwd), cwd)
        else:
            role = role_of_tool(call.name)
            steps.append(Step(call.name, role, call.status, turn, call, position))
    return steps


def _relative(text: str, cwd: str) -> str:
    """Worktrees and clones of one project differ in their root, and in nothing that matters."""
    root = cwd.rstrip("/\\")
    if root.count("/") + root.count("\\") < 1 or root not in text:
        return text
    return re.sub(re.escape(root) + r"(?:[/\\]|(?![\w.-]))", "./", text)


def _shell_steps(turn: Turn, call: ToolCall, position: int, line: str, cwd: str) -> list[Step]:
    folder = call.arguments.get("workdir") or call.arguments.get("cwd")
    start = _relative(folder, cwd) if isinstance(folder, str) else ""
    steps = [
        Step(
            vocabulary.name_of(command),
            vocabulary.role_of_command(command),
            call.status,
            turn,
            call,
            position,
            command,
            directory,
        )
        for command, directory in _in_context(shell.split(line)[:_MAX_COMMANDS], start)
    ]
    steps[1:] = [
        replace(step, upstream=before.name)
        if step.command and step.command.operator == "|"
        else step
        for before, step in pairwise(steps)
    ]
    work = [step for step in steps if step.is_work]
    # A pipe or `|| true` hides the exit status, and then only the output tells.
    hidden = work and steps[-1] is not work[-1] and call.status is CallStatus.OK
    if call.status is CallStatus.FAILED or (hidden and errors.shows_failure(call.output)):
        return _blamed(steps, call.output)
    return steps


def _in_context(
    commands: list[shell.Command], directory: str
) -> Iterator[tuple[shell.Command, str]]:
    exported: tuple[tuple[str, str], ...] = ()
    for command in commands:
        if command.program == "cd" and len(command.words) == 2:
            directory = command.words[1]
        elif command.program == "export":
            pairs = (word.partition("=") for word in command.words[1:])
            exported += tuple((name, value) for name, sign, value in pairs if sign)
        else:
            inside = "" if _ABSOLUTE.match(directory) else directory.removeprefix("./").strip("/.")
            yield (replace(command, env=exported + command.env) if exported else command), inside


def _blamed(steps: list[Step], output: str) -> list[Step]:
    """One command of a failed line takes the blame. How the others ended is not known."""
    error = errors.signature(output) if len(steps) > 1 else ""
    named = [s for s in steps if re.search(rf"(?<![\w/.-]){re.escape(s.program)}(?::|$)", error)]
    suspects = named[:1] or [step for step in steps if step.is_work] or steps
    return [
        replace(step, status=CallStatus.FAILED if step is suspects[-1] else CallStatus.UNKNOWN)
        for step in steps
    ]
