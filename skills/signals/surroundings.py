"""Errors that recur with no one call for a cure: a linter's rule, or how the machine is set up."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from conversations.calls import details, violations
from conversations.calls.details import code
from conversations.calls.steps import Step, reference
from skills.signals.signal import Signal, SignalType, Topic

_MESSAGE_CHARS = 140
_FEWEST_WORDS = 4
_MISSING = re.compile(r"command not found: (\S+)$|^(\S+): (?:command )?not found$")


def signals(steps: Sequence[Step]) -> Iterator[Signal]:
    """One for each rule that the conversation's code broke, however often."""
    broken: dict[str, Signal] = {}
    for step in (step for step in steps if step.failed and step.command and step.is_work):
        for violation in violations.find(step.call.output):
            broken.setdefault(
                violation.rule,
                Signal(
                    SignalType.PATTERN,
                    f"violation:{step.turn.key}:{violation.rule}",
                    at=step.turn.at,
                    pattern=(Topic.VIOLATION, violation.rule),
                    success=False,
                    subject=details.scrub(step.name),
                    problem=details.clip(details.one_line(violation.message), _MESSAGE_CHARS),
                    turns=(reference(step.turn),),
                ),
            )
    yield from broken.values()


def about_rule(rule: str, broken: Sequence[Signal]) -> str:
    """Empty where the messages share too little to say what the rule wants."""
    messages = [signal.problem.split() for signal in broken]
    counts = Counter(word for words in messages for word in set(words))
    shortest = min(messages, key=len)
    usual = [word if counts[word] == len(messages) else "…" for word in shortest]
    message = re.sub(r"(?:… )+(?=…)", "", " ".join(usual))
    message = re.split(r": (?=\w+:|…)| \[", message)[0]
    if len(message.replace("…", "").split()) < _FEWEST_WORDS:
        return ""
    command = Counter(signal.subject for signal in broken).most_common(1)[0][0]
    return (
        f"{code(command)} enforces {code(rule)}, and new work keeps failing it with "
        f"“{message.rstrip(' …:')}”. Write to that rule from the start."
    )


def about_machine(error: str, *, got_past: bool) -> str:
    """What an error shows of the place where commands run, if anything."""
    if error.startswith("no matches found"):
        return (
            "The shell is zsh, which stops a command with “no matches found” when an unquoted "
            "pattern matches no file. Quote arguments that hold `*`, `?` or `[`, and look for "
            "files that may not exist with `find`."
        )
    missing = None if got_past else _MISSING.search(error)
    if missing and "<" not in (program := missing[1] or missing[2]):
        return (
            f"{code(program)} is not installed where your commands run (“command not found”). "
            "Don't plan on it: use another way, or ask the person."
        )
    return ""
