"""Things of which a person has one at a time: a home, a name, an employer, a favourite colour.

The patterns read "I live in Lisbon", "Lives in Lisbon" and "The user lives in Lisbon" alike.
"""

import re
from typing import NamedTuple

from foundation.text.patterns import regex
from foundation.text.vocabulary import CHINESE_JOBS, CHINESE_LANGUAGES, JOBS, LANGUAGES, SOFTWARE


class Attribute(NamedTuple):
    key: str
    value: str


_SUBJECT = regex(
    r"^(?:(?:the )?user(?:'s)?|i|my|their|they|s?he|his|her|we|our)\b ?|^(?:我们?|用户)的?", re.I
)
_ADVERBS = (
    r"(?:(?:now|currently|still|just|recently|actually|also|finally|always|please|only) )*"
    r"(?:现在|目前|最近|已经|刚刚?|一直|今年|上个月|去年|请|都|就)*"
)
_BE = rf"(?:'m|'re|am|is|are) {_ADVERBS}"
_HAVE = rf"(?:(?:'ve|have|has) {_ADVERBS}(?:been )?)?"
_VALUE = r"(?P<value>.+)"
_NAMED = r"(?P<value>(?-i:[A-Z]).*)"
# Without a capital to go by, only a word or two that end the statement are taken for a name.
_PROPER = (
    r"(?!(?:an?|my|our|their|another|home|night|work|free|fun|\w+ing)\b)"
    r"(?P<value>(?:the )?(?-i:[A-Z]).*|(?!the )[^\W\d]+(?: [^\W\d]+){0,2}$)"
)
_ROLE = r"(?:(?!for |of |to |with |and )[\w+#/.-]+ ){0,3}"

_PATTERNS = {
    "location": (
        rf"(?:{_BE})?{_HAVE}(?:lives?|living|(?<=ve )lived|(?<=has )lived|resides?|residing|based"
        r"|located|settled) "
        rf"(?:in|out of) (?!(?:an?|fear|hope|the terminal|{SOFTWARE})\b){_VALUE}",
        rf"{_HAVE}(?:moved|relocated) (?:back |here )?(?:from .+? )?to (?!(?:{SOFTWARE})\b)"
        rf"{_PROPER}",
        rf"(?:home(?: city| base)?|city|location|residence)(?: is(?: in)?|:) {_NAMED}",
        rf"{_NAMED} is (?:my home|their home|where (?:i|they) live)",
        r"(?:家?住在?|居住在|生活在|定居在?|(?:从.+?)?搬家?[到去来]了?|家在|坐标)"
        r"(?P<value>[^，。了]+)",
        r"在(?P<value>[^，。]+?)(?:生活|定居|居住)",
    ),
    "hometown": (
        rf"(?:{_BE})(?:originally )?from (?!an? ){_VALUE}",
        rf"(?:comes? from|hometown is) (?!an? ){_VALUE}",
        r"(?:来自(?![首己动定])|老家[是在]|家乡[是在])(?P<value>[^，。]+)",
    ),
    "birthplace": (rf"was born in {_NAMED}", r"出生在(?P<value>[^，。]+)"),
    "name": (
        rf"(?:full |first )?name(?: is|'s|:) "
        rf"(?!(?-i:(?:missing|wrong|not|on|in|still|spel\w+)\b)){_VALUE}",
        rf"{_BE}(?:called|named) {_VALUE}",
        r"(?:名字[是叫]|姓名是|叫(?!我))(?P<value>[^，。]+)",
    ),
    "form of address": (
        rf"(?:call|address|refer to) (?:me|them|the user) (?:as |by )?{_VALUE}",
        r"(?:go(?:es)? by|(?:prefers?|likes?|wants?) to be called) "
        r"(?P<value>\S+(?: \S+){0,2}?)(?:$|[,;(]| (?:not|instead|rather|from|by|at|in|when|now)\b)",
        r"(?:叫我|称呼我为?|喊我)(?P<value>[^，。吧就]+)",
    ),
    "pronouns": (rf"pronouns(?: are|:) {_VALUE}",),
    "age": (
        rf"(?:{_BE}|turned |age(?: is|:) )(?P<value>\d{{1,3}})(?: years? old\b.*)?$",
        r"(?P<value>[\d一二三四五六七八九十]+) ?岁",
    ),
    "birthday": (rf"birthday(?: is(?: on| in)?|:) {_VALUE}", r"生日[是在](?P<value>[^，。]+)"),
    "time zone": (
        rf"time ?zone(?: is|:) {_VALUE}",
        rf"{_BE}(?:in|on) (?:the )?(?P<value>.+?) time(?: ?zone)?$",
        r"时区是(?P<value>[^，。]+)",
    ),
    "occupation": (
        rf"(?:{_BE})?work(?:s|ing)? as {_VALUE}",
        rf"(?:job|occupation|profession|job title)(?: is|:) (?=an? |being ){_VALUE}",
        rf"(?:{_BE}|became )an? (?P<value>{_ROLE}(?:{JOBS}))"
        r"(?=$|[,.]| (?:at|in|for|from|by|and|now|with|who|on)\b)",
        r"(?:是|职业是|工作是|在[^，。给帮]{2,10}[做当](?!测试|开发|翻译|编辑)(?=.{2,8}$))"
        r"(?:一?[名个位])?"
        rf"(?P<value>[^，。的]{{0,12}}(?:{CHINESE_JOBS}))(?!用例|环境)",
    ),
    "employer": (
        rf"(?:{_BE})?{_HAVE}(?:work(?:s|ing)?|employed) (?:at|for|by) {_PROPER}",
        rf"(?:(?:started|got|took) a (?:new )?job at|employer is) {_VALUE}",
        rf"{_HAVE}joined (?!(?:{SOFTWARE})\b)(?P<value>(?-i:[A-Z])\w+)(?= as | last |$)",
        r"(?:就职于|入职了?|跳槽[到去]了?)(?P<value>[^，。了]+)",
        r"在(?!家)(?P<value>[^，。]+?)(?:工作|上班)(?![的时中上])",
    ),
    "marital status": (
        rf"(?:{_BE}|{_HAVE}got |{_HAVE}(?=divorced|married))(?:happily |newly )?"
        r"(?P<value>married|single|divorced|separated|engaged|widowed)"
        r"(?:$|,| (?:now|recently|last|this|since|in|for|with|to (?!the\b)|\w+ \w+ ago))",
        r"是?(?P<value>已婚|未婚|单身|离婚|结婚)了?$",
    ),
    "diet": (
        rf"(?:{_BE}|went |became |follows? |eats? )(?:an? )?(?:strict(?:ly)? )?"
        r"(?P<value>vegan|vegetarian|pesc[ae]tarian)\b",
        rf"(?:eats?|{_HAVE}(?:started|gone back to) eating) (?P<value>meat)(?: now| again)?$",
    ),
    "native language": (
        rf"(?:(?:native|first) language|mother tongue)(?: is|:) {_VALUE}",
        r"母语是(?P<value>[^，。]+)",
    ),
    "reply language": (
        r"(?:reply|respond|answer|speak|talk|write back|prefers? (?:answers|replies|responses))"
        rf"(?: (?:to|with))?(?: me| them| the user)?(?: only)? "
        rf"in (?P<value>{LANGUAGES})(?: only)?$",
        rf"(?:使?用|说)(?P<value>{CHINESE_LANGUAGES})(?:来|[跟和]我)?"
        r"(?:回答|回复|交流|沟通|对话)我?$",
    ),
}
_COMPILED = [
    (key, regex(_ADVERBS + pattern, re.I))
    for key, patterns in _PATTERNS.items()
    for pattern in patterns
]
_THING = r"(?P<thing>\w+(?: \w+){0,2}?)"
_RANKED = (
    regex(
        rf"(?:new |current |latest |all.time )?"
        rf"(?P<rank>favou?rite|main|primary|preferred|default) {_THING}"
        rf"(?: (?:right )?now| these days| at the moment)?(?: is|:)(?: now)? {_VALUE}",
        re.I,
    ),
    regex(rf"(?P<value>.+) is (?:my|their) (?P<rank>favou?rite|main) {_THING}$", re.I),
    regex(r"(?P<rank>最喜欢|最爱)的(?P<thing>[^，。是]{1,6})是(?P<value>[^，。]+)"),
)
_WORKPLACE = regex(rf" at {_NAMED}")
_AFTER_VALUE = regex(
    r"[;(]|\s[-–—]\s|,? (?:and|but|with|since|for|because|so|as|now|last|this|these|recently|not|"
    r"where|which|in \d|at the moment|anymore|\w+ (?:days?|weeks?|months?|years?) ago)\b",
    re.I,
)


def attribute_of(text: str) -> Attribute | None:
    """The single-valued attribute that a statement opens with, if any."""
    text = _SUBJECT.sub("", text.strip().replace("’", "'")).rstrip(" .!。！")
    for pattern in _RANKED:
        if found := pattern.match(text):
            rank = found["rank"].lower().replace("favourite", "favorite")
            joiner = " " if rank.isascii() else "的"
            thing = found["thing"].lower().replace("colour", "color")
            return Attribute(f"{rank}{joiner}{thing}", _value(found))
    for key, pattern in _COMPILED:
        if found := pattern.match(text):
            return Attribute(key, _value(found))
    return None


def attributes_of(text: str) -> list[Attribute]:
    """Like ``attribute_of``, but "a nurse at Mercy" gives the employer as well."""
    first = attribute_of(text)
    if first and first.key == "occupation" and (place := _WORKPLACE.search(text.rstrip("."))):
        job = _WORKPLACE.sub("", first.value)
        return [Attribute(first.key, job), Attribute("employer", _value(place))]
    return [first] if first else []


def _value(found: re.Match[str]) -> str:
    return _AFTER_VALUE.split(found["value"], maxsplit=1)[0].strip(" ,\"'“”")
