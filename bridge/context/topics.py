"""Whether a request begins a new task: the person says so, or the topic jumps."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from bridge.context import conf
from bridge.context.gist import Gist
from foundation.text.patterns import regex
from foundation.text.terms import term_id, terms

if TYPE_CHECKING:
    from bridge.context.gist import Vector

_OPENING_CHARACTERS = 200
_KEPT_TERMS = 200
_SHORT_REPLY_WORDS = 4
# How much of the topic so far is left after each request.
_FADING = 0.7

_TASK = r"(?:task|topic|subject|question|thing|problem|request|matter)"
_CLAUSE_START = r"(?:^|[.!?,;:—\n]\s*)(?:(?:ok(?:ay)?|now|so|and|but|alright|right)\W+)*"
_ANNOUNCED = regex(
    rf"{_CLAUSE_START}(?:(?:here'?s |i have |i've got |time for |on ?to )?(?:an? |the )?"
    rf"(?:(?:brand|completely|totally) )?(?:new|next|different|unrelated|separate|another) {_TASK}"
    r"\s*(?:[^\w\s]|$|for you)"
    r"|(?:unrelated(?:ly)?|separately|next up|moving on)\s*(?:[^\w\s]|$)|moving on to"
    r"|on an? ?(?:other|different|unrelated|separate) (?:note|topic|subject)"
    r"|(?:for )?something (?:completely |totally )?(?:new|else|different)\s*(?:[^\w\s]|$))"
    rf"|(?:{_CLAUSE_START}|\b(?:let'?s|let us|i'?m|i am|we'?re|we are|(?:want|like|time|going) to"
    r"|can we) (?:now )?)(?:start(?:ing)? (?:over|afresh|fresh)\b"
    r"|(?:start|begin|work|mov|switch|talk|do)\w*(?: (?:on|to|onto|about|with))* (?:something "
    r"(?:completely |totally )?(?:new|else|different)"
    rf"|(?:an? |the )?(?:new|next|different|fresh|another) (?:{_TASK}|project)\b(?! \w+ in\b))"
    r"|(?:chang|switch)(?:e|ing)? (?:the |of )?(?:subject|topic|gear|task)s?\s*(?:[^\w\s]|$|now)"
    r"|move on\b)"
    r"|换一?个(?:话题|问题|任务)|(?:新的?|下一个|另一个|另外一个)(?:任务|话题|问题)\s*(?:[^\w\s]|$|吧)"
    r"|重新开始|说点别的|开始(?:一个|一项)?新",
    re.IGNORECASE,
)
_FOLLOWS_UP = regex(
    r"\W*(?:y(?:es|eah|ep|up)|no(?:pe)?|sure|but|and|also|then|actually|wait|hm+|oh|sorry|still"
    r"|instead|don'?t|do not|stop|(?:what|how) about|continue|go (?:ahead|on)|it'?s?|that'?s?"
    r"|th(?:is|ese|ose)|they|you|i (?:mean|meant|said))\b"
    r"|.{0,60}\b(?:(?<!\bis )(?<!would )it|this(?! (?:week|month|year|morning|evening))|these"
    r"|those|them|same|again|too|instead|above|still)\b"
    r"|.{0,60}\bthat\s*(?:[^\w\s]|$)"
    r"|\W*(?:不|对|好的|是的|还|再|继续|那|这)",
    re.IGNORECASE | re.DOTALL,
)
# The steps that wrap up any piece of work, and so belong to whichever topic they follow.
_ANY_TASK = frozenset(
    term_id(term)
    for term in terms(
        "branch build code commit error example explain fail fix format implement lint merge plan "
        "pr pull push rebase review step summarize test undo update verify"
    )
)


@dataclass(frozen=True)
class Topic:
    """The requests since the last new task: their terms, newest last, and their mean direction."""

    terms: tuple[int, ...] = ()
    vector: "Vector | None" = None

    def after(self, request: Gist) -> "Topic":
        if self.terms and _is_bare(request):
            return self
        kept = [term for term in self.terms if term not in request.terms]
        vector = self.vector if request.vector is None else request.vector
        if vector is not None and self.vector is not None and len(vector) == len(self.vector):
            total = vector + _FADING * self.vector
            vector = (total / max(float(total @ total) ** 0.5, 1e-9)).astype("float32")
        return Topic((*kept, *sorted(_subject(request)))[-_KEPT_TERMS:], vector)


def is_announced(text: str) -> bool:
    return bool(_ANNOUNCED.search(text[:_OPENING_CHARACTERS].strip().replace("’", "'")))


def begins_task(request: Gist, topic: Topic | None) -> bool:
    """With no topic to jump from, only the person's own words say so."""
    if is_announced(request.text):
        return True
    if topic is None or not topic.terms or _is_bare(request):
        return False
    if _FOLLOWS_UP.match(request.text[:_OPENING_CHARACTERS].replace("’", "'")):
        return False
    return request.nearness(frozenset(topic.terms), topic.vector) < conf.SAME_TOPIC()


def _is_bare(request: Gist) -> bool:
    """A reply such as "ok" or "run the tests", which has no subject of its own."""
    is_short = len(request.text.split()) <= _SHORT_REPLY_WORDS
    return len(_subject(request)) <= (1 if is_short else 0)


def _subject(request: Gist) -> frozenset[int]:
    return request.terms - _ANY_TASK
