"""A request without its particulars: "refund order 1182 for Ana" gives "refund order"."""

import re
from collections import Counter
from collections.abc import Sequence

from conversations.calls.vocabulary import VERB

_MAX_WORDS = 7
_OPENING = re.compile(
    r"(?:(?:hi|hello|hey|ok|okay|now|so|then|and|please|pls|kindly|just|(?:can|could|would|will) "
    r"(?:you|we)|i(?:['’]d| would) like (?:you )?to|i (?:want|need) (?:you )?to|we need to|help me"
    r"(?: to)?|let['’]?s|time to|go ahead and)\b[\s,!.]*)*",
    re.IGNORECASE,
)
# What follows one of these names the particular person, place or time.
_PARTICULAR = re.compile(
    r"for|from|to|with|of|on|at|by|about|named|called|and|then|so|because|that"
)
_CHINESE_ORDER = re.compile(
    r"(?:请|麻烦|你|帮我|帮忙)+([\u4e00-\u9fff]{3,12}?)(?:一下|吧)?(?:[，。！]|\Z)"
)
_SHIPPING = re.compile(r"\A(?:publish|deploy|release)\Z")
_VAGUE = frozenset({"add", "change", "check", "fix", "new", "run", "update", "write"})
_DANGLING = re.compile(r"the|an?|my|our|this|it|them|in|as|into|please|again|now|version")


def gist(request: str) -> str:
    """A phrase that can follow "when asked to", or nothing if the request is not an order."""
    sentences = re.split(r"(?<=[.!?])\s+", request.strip()[:300])
    chinese = _CHINESE_ORDER.match(request.strip())
    return chinese[1] if chinese else next(filter(None, map(_order, sentences[:3])), "")


def _order(text: str) -> str:
    opening = _OPENING.match(text)
    words: list[str] = []
    for index, word in enumerate(text[opening.end() if opening else 0 :].split()[:_MAX_WORDS]):
        bare = word.rstrip(".,!?:;") if index else word.rstrip(".,!?:;").lower()
        if not re.fullmatch(r"[a-z]+(?:-[a-z]+)*", bare) or _PARTICULAR.fullmatch(bare):
            break
        words.append(bare)
        if len(bare) < len(word):
            break
    while words and _DANGLING.fullmatch(words[-1]):
        words.pop()
    return " ".join(words) if len(words) > 1 and VERB.fullmatch(words[0]) else ""


def usual(gists: Sequence[str]) -> str:
    """The longest start that most of the requests share, else the one most like the others."""
    starts = Counter(
        " ".join(words[:length])
        for words in map(str.split, gists)
        for length in range(2, len(words) + 1)
        if not _DANGLING.fullmatch(words[length - 1])
    )
    if shared := [start for start, count in starts.items() if 2 * count > len(gists)]:
        return max(shared, key=len)
    counts = Counter(word for each in gists for word in _telling(each))
    common = {word for word, count in counts.items() if 2 * count > len(gists)}
    alike = [each for each in gists if _telling(each) & common]
    return min(alike, key=lambda each: (-len(_telling(each) & common), len(each)), default="")


def _telling(phrase: str) -> set[str]:
    words = (word for word in phrase.split() if not _DANGLING.fullmatch(word))
    return {_SHIPPING.sub("ship", word) for word in words} - _VAGUE
