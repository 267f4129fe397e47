"""The rules that a linter's output says were broken, in the layouts that linters print."""

import re
from dataclasses import dataclass

from conversations.calls import errors

_PLACE = r"\S+\.\w+:\d+(?::\d+)?:? +"
_LEVEL = r"(?:(?:error|warning|note|[CWEF]): +|error (?=[A-Z]+\d))?(?:\[Correctable\] )?"
_LAYOUTS = [
    re.compile(layout)
    for layout in (
        # The rule first: flake8, ruff, pylint, markdownlint, RuboCop.
        rf"{_PLACE}{_LEVEL}(?P<rule>[A-Z]{{1,4}}\d{{3,4}}(?:/[\w/-]+)?|[A-Z]\w+/[A-Z]\w+):? "
        r"(?:\[\*\] )?(?P<message>.+)",
        # The rule last: golangci-lint, mypy, ShellCheck, clang-tidy.
        rf"{_PLACE}{_LEVEL}(?P<message>.+?) +[(\[](?P<rule>[a-z][\w/.-]{{2,40}}|SC\d+)[)\]]$",
        # Under the file's name: ESLint, stylelint.
        r"^\d+:\d+ +(?:error|✖) +(?P<message>.+?) {2,}(?P<rule>@?[a-z][\w/-]+)$",
    )
]
# These say that the code does not compile, which is no rule to learn.
_NOT_RULES = frozenset({"typecheck", "compile", "syntax"})


@dataclass(frozen=True, slots=True)
class Violation:
    rule: str
    message: str
    line: str


def find(output: str) -> list[Violation]:
    """The first violation of each rule."""
    found: dict[str, Violation] = {}
    for line in errors.message(output).splitlines():
        line = line.strip()[:600]
        match = ":" in line and next(filter(None, (one.search(line) for one in _LAYOUTS)), None)
        if match and match["rule"] not in _NOT_RULES:
            found.setdefault(match["rule"], Violation(match["rule"], match["message"], line))
    return list(found.values())
