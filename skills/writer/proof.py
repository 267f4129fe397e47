"""Whether a command that a model wrote is one that succeeded in the trace."""

import re
from collections.abc import Sequence
from enum import Enum

from learning.calls.steps import Step
from learning.conversations.tasks import command_of
from learning.conversations.transcript import CallStatus
from learning.text import shell

# Angle brackets are redirections to a shell, so a placeholder is swapped for this before reading.
_BLANK = "\ue000"
_PLACEHOLDER = re.compile(r"<[^\W\d][\w -]{0,40}(?<! )>")
_MAX_BLANKS_IN_A_WORD = 3
_TOOL_CALL = re.compile(r"([\w.:-]+)(?:\(.*\))?")
_CODE_SPAN = re.compile(r"`([^`\n]+)`")
_PRIVILEGED = re.compile(r"\b(?:sudo|doas)\b")


class Verdict(Enum):
    WORKED = "worked"
    FAILED = "failed"
    UNSEEN = "unseen"


class Proof:
    """``vouched`` is the text of a skill being revised: its commands were proved before."""

    def __init__(self, steps: Sequence[Step], vouched: str = "") -> None:
        self._steps = steps
        self._vouched = set(_CODE_SPAN.findall(vouched))
        self._failed = [step for step in steps if step.status is not CallStatus.OK]
        unsound = {step.position for step in self._failed}
        calls = {step.position: step.call for step in steps if step.position not in unsound}
        self._lines = [line for call in calls.values() if (line := command_of(call))]
        # Steps have paths made relative and `cd` folded in. The model may copy either form.
        self._worked = [command for line in self._lines for command in shell.split(line)]
        self._worked += [step.command for step in steps if step.worked and step.command]

    def verdict(self, text: str) -> Verdict:
        commands = _commands(text)
        if self.sources(text) or (commands and self._all_worked(text, commands)):
            return Verdict.WORKED
        if any(_is(text, commands, step) for step in self._failed):
            return Verdict.FAILED
        return Verdict.WORKED if text in self._vouched else Verdict.UNSEEN

    def sources(self, text: str) -> list[Step]:
        """The steps that prove the text, if all of it is proved."""
        commands = _commands(text)
        found = [step for step in self._steps if step.worked and _is(text, commands, step)]
        is_tool = any(step.command is None for step in found)
        return found if is_tool or self._all_worked(text, commands) else []

    def holds_unproved(self, prose: str) -> bool:
        """Whether an instruction or a caution slips in a command of its own."""
        spans = [span for span in _CODE_SPAN.findall(prose) if " " in span.strip()]
        failed = [s.command.text for s in self._failed if s.command and len(s.command.words) > 1]
        spans += [text for text in failed if re.search(re.escape(text) + r"(?![\w/-]| -)", prose)]
        return "```" in prose or any(self.verdict(span) is not Verdict.WORKED for span in spans)

    def _all_worked(self, text: str, commands: list[shell.Command]) -> bool:
        # The reader passes over wrappers and the bodies of here-documents.
        if "\n" in text or (_PRIVILEGED.search(text) and not _PRIVILEGED.search(str(self._lines))):
            return False
        return all(any(_same(command, ran) for ran in self._worked) for command in commands)


def _commands(text: str) -> list[shell.Command]:
    return shell.split(_PLACEHOLDER.sub(_BLANK, text))


def _is(text: str, commands: list[shell.Command], step: Step) -> bool:
    if step.command:
        return any(_same(command, step.command) for command in commands)
    call = _TOOL_CALL.fullmatch(text)
    return call is not None and call[1] == step.name


def _same(written: shell.Command, ran: shell.Command) -> bool:
    """Word for word, since a dropped flag such as --dry-run changes what a command does."""
    if _BLANK in written.words[0].rpartition("/")[2] or len(written.words) != len(ran.words):
        return False
    if written.operator == "|" and ran.operator != "|":
        return False
    extras = [*ran.env, *ran.redirects]
    return all(map(_fits, written.words, ran.words)) and all(
        any(name == other and _fits(value, actual) for other, actual in extras)
        for name, value in (*written.env, *written.redirects)
    )


def _fits(written: str, actual: str) -> bool:
    parts = written.split(_BLANK, _MAX_BLANKS_IN_A_WORD)
    if written.startswith(_BLANK) and actual.startswith("-"):
        return False
    return bool(re.fullmatch(".+?".join(map(re.escape, parts)), actual[:500], re.DOTALL))
