"""The smallest change to a ``SKILL.md`` that takes in what went wrong when it was followed."""

import re

from skills import document
from skills.signals.usage import Trouble

CORRECTIONS, PROBLEMS = "Corrections", "Known problems"


def amended(source: str, heading: str, trouble: Trouble) -> str:
    """A command that another replaced is changed where it stands. Anything else gets a note."""
    body = document.parse(source).body
    front = source.removesuffix(body)
    if trouble.step and trouble.instead and trouble.instead not in body:
        step = re.compile(rf"(?<![\w./-]){re.escape(trouble.step)}(?![\w:-])")
        if step.search(body):
            return step.sub(lambda _match: trouble.instead, source)
    if trouble.note in body:
        return source
    newline = "\r\n" if "\r\n" in source else "\n"
    line = f"- {trouble.note}{newline}"
    if section := re.search(rf"(?m)^## {heading}\r?\n\s*(?:- .*\n)*", body):
        return front + body[: section.end()] + line + body[section.end() :]
    return f"{source.rstrip()}{newline * 2}## {heading}{newline * 2}{line}"
