"""A skill's name and description, from a person's plain instructions."""

import re

from django.utils.translation import gettext as _

from foundation.errors import InvalidError
from skills import document

_NAME_WORDS = 6
_NUMBER = (
    r"(?:step )?\d{1,2}(?:[.):](?=\s)|[、）])|\(\d{1,2}\)"
    r"|第?[一二三四五六七八九十]+(?:步[：:，]|、)"
)
_STEP = re.compile(rf"(?:{_NUMBER}|[-*+•](?=\s))\s*(?:\[[ x]\] )?", re.IGNORECASE)
_NEXT_STEP = re.compile(rf"[\s/;,；，]+(?:{_NUMBER})", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)\s|(?<=。)")
# A line that says nothing of what the skill is for.
_FRAME = re.compile(r"```.*|\W*(?:steps?|instructions?|how to|步骤)?[\W\d]*", re.IGNORECASE)
_LEAD_IN = re.compile(
    r"\A(?:how to|to|when(?:ever)?(?: you| i| we)?|always|first,?)\s+", re.IGNORECASE
)


def from_words(words: str, *, name: str = "", description: str = "") -> str:
    """A ``SKILL.md``. What is not given comes from the first sentence, or from a list's steps."""
    lines = [line for line in map(str.strip, words.splitlines()) if not _FRAME.fullmatch(line)]
    steps = _steps(lines) if lines and _STEP.match(lines[0]) else []
    parts = [_first_sentence(part) for part in steps or lines[:1]]
    parts = [part for part in parts if any(map(str.isalpha, part))]
    if not parts:
        raise InvalidError(_("A skill needs some words. Give its steps, or a whole SKILL.md."))
    summary = _in_turn(parts) if steps else parts[0]
    name = name or _name([description] if description else parts)
    return document.build(name, description or summary, words.strip(), synthesized=False)


def _steps(lines: list[str]) -> list[str]:
    listed = (line[mark.end() :] for line in lines if (mark := _STEP.match(line)))
    return [step for line in listed for step in _NEXT_STEP.split(line)]


def _first_sentence(text: str) -> str:
    return _SENTENCE_END.split(text.strip(" #*"), maxsplit=1)[0].strip()


def _in_turn(steps: list[str]) -> str:
    first, *rest = (step.rstrip(".。:") for step in steps)
    later = [step[0].lower() + step[1:] if step[:2].istitle() else step for step in rest]
    return ", then ".join([first, *later]) + "."


def _name(parts: list[str]) -> str:
    """As many whole parts as fit."""
    named: list[str] = []
    for part in parts:
        subject = re.split(r"[:,：，]", _LEAD_IN.sub("", part), maxsplit=1)[0]
        more = [word for word in subject.split() if word.lower() not in {"a", "an", "the"}]
        if named and len(named + more) > _NAME_WORDS:
            break
        named += more
    name = " ".join(named[:_NAME_WORDS])
    # Of a name in another script, a number may be all that a host can take.
    return (
        name if any(map(str.isalpha, document.slug(name))) else f"skill {document.digest(name)[:8]}"
    )
