"""Finds, without an LLM, the decisions and the project background that a person typed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from conversations.transcript import Origin, Turn
from features.dream.sections import LINE_CHARACTERS, Section
from foundation.text.irregular_words import FILLER
from foundation.text.sentences import is_chinese, sentences
from foundation.text.terms import terms, words

_CHOOSE = (
    r"(?:go with|use|stick (?:with|to)"
    r"|keep|switch (?:\w+ ){0,3}to|drop|adopt|rename|default to)"
)
_PROJECT = (
    r"(?:project|repo|repository|codebase|app|service|backend|frontend|stack|monorepo|product)"
)
_PATTERNS = {
    Section.DECISIONS: re.compile(
        r"\b(?:we|i)(?:['’]ve| have)? (?:decided|agreed|chose|chosen|settled on)\b"
        rf"|\b(?:let['’]?s|we['’]ll|we will|we['’]re going to) (?:just |not )?{_CHOOSE} "
        r"|\b(?:we['’]re|we are|i['’]m) (?:going with|switching to|moving to)\b|\bdecision(?::| is)"
        r"|决定|敲定|就用|改用|采用",
        re.IGNORECASE,
    ),
    Section.BACKGROUND: re.compile(
        rf"\b(?:this|our|my) (?:\w+ )?{_PROJECT} "
        r"(?:is (?:an?|the|built|written|deployed|hosted|for)"
        r"|uses|runs|targets|serves|depends|stores)\b"
        r"|\b(?:we['’]re|we are|i['’]m|i am) (?:building|developing|migrating)\b"
        r"|^we (?:use|run|deploy|host|store)\b|\bour (?:users|customers|deadline) (?:are|is)\b"
        r"|(?:这个|我们的?|本)(?:项目|仓库|服务|产品)(?:是|用|使用|基于|部署)",
        re.IGNORECASE,
    ),
}
_UNSETTLED = re.compile(
    r"[?？]\W*$|[吗呢]\W*$|\b(?:if|maybe|perhaps|might|whether|suppose|should we|not yet)\b"
    r"|n['’]t (?:yet )?(?:decided|agreed|chosen)|如果|假如|也许|可能|要不要|还没",
    re.IGNORECASE,
)
_NOT_THEIR_WORDS = re.compile(r"```.*?(?:```|\Z)|^>.*?$", re.DOTALL | re.MULTILINE)
_FEWEST_SUBJECTS = 2


@dataclass(frozen=True, slots=True)
class Remark:
    """``quote`` stands word for word in the turn."""

    section: Section
    text: str
    turn_id: str
    quote: str


def remarks(turns: Sequence[Turn]) -> Iterator[Remark]:
    for turn in turns:
        if turn.origin is not Origin.TYPED:
            continue
        own = _NOT_THEIR_WORDS.sub("\n", turn.text)
        for sentence in (span.of(own) for span in sentences(own)):
            if len(sentence) > LINE_CHARACTERS or _UNSETTLED.search(sentence):
                continue
            for section, pattern in _PATTERNS.items():
                if pattern.search(sentence) and _stands_alone(pattern.sub(" ", sentence)):
                    yield Remark(section, sentence, turn.id, sentence)
                    break


def _stands_alone(rest: str) -> bool:
    """ "Let's go with that" means nothing on the next day."""
    subjects = terms(rest) if is_chinese(rest) else set(words(rest)) - FILLER - {"option", "ok"}
    return len(subjects) >= _FEWEST_SUBJECTS
