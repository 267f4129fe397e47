"""The reader's prompt: ``study.txt``, with what each kind says of itself filled in."""

import re
from collections import defaultdict
from pathlib import Path

from learning.llm.prompts import Prompt
from learning.review.kinds import KINDS
from learning.study.kinds import Studied

_BLANK = re.compile(r"\{(kinds|quoting|title|steps|condition)\}")


class _StudyPrompt(Prompt):
    def text(self) -> str:
        words = _words()
        return _BLANK.sub(lambda blank: words.get(blank[1], ""), super().text())


PROMPT = _StudyPrompt(Path(__file__).with_name("study.txt"))


def _words() -> dict[str, str]:
    studied = [kind for kind in KINDS.values() if isinstance(kind, Studied)]
    kinds = sorted(studied, key=lambda kind: (not kind.is_rule, kind.order or 0))
    needs: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for kind in kinds:
        for field, need in kind.note_fields.items():
            needs[field][need].append(kind.name)
    return {
        "kinds": _either([f'"{kind.name}" ({kind.described})' for kind in kinds]),
        "quoting": _either([kind.name for kind in kinds if kind.quotes_person]),
        **{
            field: " ".join(f"For a {_either(names)}, {need}." for need, names in asked.items())
            for field, asked in needs.items()
        },
    }


def _either(names: list[str]) -> str:
    return " or ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
