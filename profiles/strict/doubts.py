"""Sentences that are no evidence about a person, whatever a model makes of them.

Small models note nearly everything. These checks only rule out, and know English and Chinese:
in other languages the model's judgement stands, but for questions.
"""

import re

from foundation.text.embeddings import EmbeddingUnavailableError
from foundation.text.language import is_english
from foundation.text.patterns import regex
from foundation.text.sentences import is_chinese
from profiles.statements import classifier
from profiles.strict import conf

_I = re.IGNORECASE
# Three words, or a few characters of a script that is written without spaces.
_A_SENTENCE = regex(r"\S+ \S+ \S|[\u0e00-\ud7af]{4}")
_SELF = regex(r"\b(?:i|im|ive|my|mine|myself|we|our)\b|(?<![帮给替])我|本人|咱", _I)
_STANDING = regex(
    r"\b(?:always|never|ever|whenever|(?:every|each|any) ?time|when you|from (?:now|here) on"
    r"|going forward|in (?:the )?future|in general|by default"
    r"|as a rule|next time|remember|any ?more"
    r"|stop \w+ing|prefer\w*|rather|(?:call|address) me|answers"
    r"|replies|responses|all (?:my|our|your))\b"
    r"|以后|今后|往后|从现在|每次|总是|一律|永远|始终|默认|记住|叫我|称呼我|别再|不要再|都[用要]",
    _I,
)
_OPENING = r"\W*(?:(?:ok(?:ay)?|yes|yeah|no|so|and|but|also|well|oh|hm+|alright|sorry|now)\W+)*"
_QUESTION = regex(
    rf"[?？]\W*$|^{_OPENING}(?:can|could|would|will|should|do|does|is|isn'?t|are|what|how|why)"
    r" (?:you|we|i|it|this|that|there|your|about|is|are|do|would)\b",
    _I,
)
_ASKS_FOR_A_RULE = regex(rf"{_OPENING}(?:(?:can|could|would|will) you\b|你?(?:能|可以|以后))", _I)
_STATES_SOMETHING = regex(r"\b(?:i'm|i am|i've|i have|as an?|since i|given)\b|我[是在住有对]", _I)
_SUPPOSED = regex(
    r"\bif (?:i|we) (?:were|was|had|could|\w+ed)\b|\bi wish\b|\bwould have\b|(?:如果|要是|假如)我",
    _I,
)
_SOMEONE_ELSE = regex(
    r"\W*(?:he|she|they|his|her|their|(?:my|our|a|the) (?:\w+ )?(?:friend|colleague|co-?worker|boss"
    r"|manager|neighbou?r|client|customer|team-?mate|room-?mate|flatmate|sister|brother|mother|mum"
    r"|mom|father|dad|wife|husband|partner|son|daughter|cousin|aunt|uncle)s?)\b(?! and i\b)"
    r"|\W*(?:他|她|我的?(?:朋友|同事|老板|邻居|客户|同学|室友|妈|爸|哥|姐|弟|妹|老婆|老公))",
    _I,
)
_PASSING = regex(
    r"\b(?:today|tonight|tomorrow|right now|for now|this (?:time|once|one|morning|afternoon))\b"
    rf"|^{_OPENING}(?:i (?:think|guess|wonder|see|mean|tried|ran|did|already"
    r"|just (?!moved|started|got|had|turned|joined))"
    r"|i(?:'m| am) (?:getting|seeing|trying|not sure|asking)|let(?:'s| me)|we (?:should|need)"
    r"|(?:i|we) (?:want|need|would like|'d like) (?:you )?(?:to \w+ )?(?:the|this|that|it)\b)"
    r"|今天|今晚|明天|这次|暂时|刚才",
    _I,
)
_ABOUT_THEM = regex(
    r"\b(?:(?:where|what|which|how)\b[^?]{0,30}\b(?:(?:do|are"
    r"|have) you (?!want|like me|think|need|mean)"
    r"|your\b)|are you an?\b)|你(?:住|是|叫|在哪|喜欢|做什么)",
    _I,
)


def stands_alone(sentence: str) -> bool:
    """False for an answer such as "yes" or "Lisbon", which means nothing without its question."""
    if is_english(sentence) or is_chinese(sentence):
        return bool(_SELF.search(sentence) or _STANDING.search(sentence))
    return bool(_A_SENTENCE.search(sentence))


def doubt(quote: str, sentence: str, asked: str) -> str:
    """Why the quote, in its sentence, shows nothing lasting. ``asked`` is the agent's question."""
    quote, sentence = quote.replace("’", "'"), sentence.replace("’", "'")
    standing = bool(_STANDING.search(sentence))
    if _SUPPOSED.search(sentence):
        return "a hypothetical"
    if _SOMEONE_ELSE.match(quote) or (_SOMEONE_ELSE.match(sentence) and not _SELF.search(quote)):
        return "about someone else"
    if _PASSING.search(quote) and not _STANDING.search(quote):
        return "about the moment"
    tells = _STATES_SOMETHING.search(quote) or (standing and _ASKS_FOR_A_RULE.match(sentence))
    if _QUESTION.search(sentence) and not tells:
        return "a question"
    if _ABOUT_THEM.search(asked):
        return ""
    if not stands_alone(sentence):
        return "a one-off request"
    return "about the moment" if is_english(sentence) and _is_shop_talk(sentence) else ""


def _is_shop_talk(sentence: str) -> bool:
    """The no-key classifier has a veto, at a low bar: the model has vouched for it already."""
    try:
        return classifier.probabilities([sentence])[0] < conf.VETO_BELOW()
    except EmbeddingUnavailableError:
        return False
