"""Read a short statement as what it is for, what it is against, and in which order."""

import unicodedata
from dataclasses import dataclass

from foundation.text import stemmer, vocabulary
from foundation.text.attributes import attributes_of
from foundation.text.patterns import regex

Terms = frozenset[str]


def _stem(word: str) -> str:
    return str(stemmer.english().stemWord(word)) if word.isalpha() else word


_CANONICAL = {_stem(word): _stem(group[0]) for group in vocabulary.SYNONYMS for word in group}
_STANCE = {_stem(word): group[0] for group in vocabulary.STANCES for word in group}
_GRAMMAR = {_stem(word) for word in vocabulary.GRAMMAR}
# "Running" is a pastime, though "run" is only how a command is introduced, and Windows is
# no kind of seat.
_CANONICAL.pop("run")
_BY_FULL_FORM = {"running": "jog", "windows": "windows"}


def term(word: str) -> str:
    stem = _stem(word)
    return _BY_FULL_FORM.get(word) or _CANONICAL.get(stem, stem)


_CHINESE_WORDS = {
    word
    for words in (
        *(_CANONICAL, _STANCE, vocabulary.GRAMMAR, vocabulary.FILLER),
        *(vocabulary.NEGATIONS, vocabulary.DISLIKES, vocabulary.NOT_NEGATIONS),
    )
    for word in words
    if not word.isascii()
}
_TOKEN = regex(
    "|".join(sorted(_CHINESE_WORDS, key=lambda word: (-len(word), word)))
    + r"|[\u3040-\u9fff]|(?<!\w)-{1,2}[a-z][a-z-]*|(?<!\w)-?\d+(?:\.\d+)*"
    r"|[^\W\u3040-\u9fff]+(?:[./][a-z0-9_]+)*[+#]*|[<>!=]=?|[,;]|[\U0001f300-\U0001faff]"
)
# These are written in one language, though a person can like or speak several.
_WRITTEN = r"(?:\b(?:comment|commit|docs|document)|注释|提交|文档)"
_REWRITES = [
    (regex(pattern), replacement)
    for pattern, replacement in (
        (r"\b(?:from now on|going forward|in (?:the )?future|remember(?: that| to)?)\b", ""),
        (r"\bcan(?:no|'?)t (?:stand|bear)\b", "dislike"),
        (r"\b(?:can(?:no|'?)t|won'?t|don'?t|doesn'?t)\b|n't\b", " not"),
        (r"'(?:m|re|ve|d|ll)\b", ""),
        (r"\b(?:stay|steer)s? (?:away from|clear of)\b|\bg[ai]ves? up\b", "avoid"),
        (r"\b(?:do )?\s*not forget to\b|别忘了", ""),
        (r"\bbullet(?:ed)? (?:points?|lists?)\b", "bullets"),
        (r"\bvs ?code\b|\bvisual studio code\b", "vscode"),
        (r"`any`|\bany(?= in\b| types?\b|$)", "any_type"),
        (r"\bcheck with\b", "ask"),
        (rf"({_WRITTEN}.*)\bin ({vocabulary.LANGUAGES})\b", r"\1 in_\2 "),
        (rf"({_WRITTEN}.*)用英[文语]", r"\1 in_english "),
        (rf"({_WRITTEN}.*)用中文", r"\1 in_chinese "),
        (r"^(?:always )?indent (?:code )?(?:with|using) (.+)", r"use \1 for indentation"),
        (r"^(?:has |have )?(?:left|resigned from) (?!an? |the |my )(\w+)$", r"not work at \1"),
        (r"\b(?:has |have )?switched from (.+?) to (\S+).*", r"use \2, not \1"),
        (r"\b(?:has |have )?switched to\b", "use"),
        (r"\bwould rather (?:have |use )?(.+?) than\b", r"prefer \1, not"),
        (r"\bprior to\b", "before"),
        (r"\bnew to\b", "beginner"),
        (r"\bover(?= \d)|\bmore than(?= \d)", "above"),
        (r"\b(?:never|not) (.+?) (?:without|unless|until|before) (.+)", r"\2 before \1"),
        (
            r"\b(?:instead of|rather than|as opposed to|better than|more than)\b|而不是|而非",
            ", not",
        ),
        (r"(\b(?:prefer|favou?r|choose|pick|use|like)s? .+?|^\S+) over\b", r"\1, not"),
        (r"\b(prefers? (?!to\b)\S+(?: \S+)?) to (?!be\b|have\b)", r"\1, not "),
        (r"^(?:比起|相比)(.+?),(.+)", r"\2,不\1"),
        (r"^(.+?)之?前,?先?(.+)", r"\2 before \1"),
        (r"^先(.+?),?(?:再|然后)(.+)", r"\1 before \2"),
        (r"^before (.+?), (.+)", r"\2 before \1"),
        (r"^after (.+?), (.+)", r"\1 before \2"),
        (r"^(.+) after (.+)", r"\2 before \1"),
        (r"^(?!if\b)(.+?),? (?:and )?then (.+)", r"\1 before \2"),
        (r"\.\s+|[。:]|\s[-–—]\s|\b(?:but|because|since)\b|但是?|因为", ";"),
    )
]
_SYMBOLS = {">": "above", ">=": "above", "<": "below", "<=": "below", "!=": "not"}
_PIVOTS = frozenset({"before", "than", "to", "into", "above", "below", "implies", "causes", "比"})
_LABEL = regex(
    r"(?:\b(?:number|no\.|item|entry|fact|note|step|chapter|room|flat) ?#?|#)(\d+)\b"
    r"|\b(?:likes?|loves?|enjoys?|owns?|plays?|visited|collects?|knows?|has an?|have an?) "
    r"\D*?[a-z] (\d+)\b(?! [a-z])"
)
_NAME = regex(r"(?<=[\w,] )[A-Z][\w+#]+|`[^`]+`|\b\w+[./_]\w[\w./]*|(?<!\w)--?[a-z][a-z-]*")


@dataclass(frozen=True, slots=True)
class Claim:
    wording: tuple[str, ...]
    """The words in order, without those that change nothing."""
    wanted: Terms
    refused: tuple[Terms, ...]
    """One set for each thing that is negated."""
    stances: Terms
    names: Terms
    """Terms that no other word can stand for: names, numbers, paths and flags."""
    labels: Terms
    """Numbers that tell things apart ("flat 5"), as against amounts and settings ("5 cats")."""
    sides: tuple[Terms, Terms] | None
    """What comes before and after a word that gives direction."""
    attributes: dict[str, Terms]
    spelling: dict[str, str]

    @property
    def against(self) -> Terms:
        return frozenset().union(*self.refused)

    @property
    def terms(self) -> Terms:
        return self.wanted | self.against


def read_claim(text: str) -> Claim:
    text = " ".join(unicodedata.normalize("NFKC", text).replace("’", "'").split())
    text = "".join(char for char in text if unicodedata.category(char) != "Cf")
    plain = text.casefold().rstrip(".!。 ").replace("目前", "")
    for pattern, replacement in _REWRITES:
        plain = pattern.sub(replacement, plain).lstrip(", ")
    words = [word for word in _TOKEN.findall(plain) if word not in vocabulary.FILLER]
    wording = tuple(_same_form(word) for word in words if word not in ",;")
    words = [_SYMBOLS.get(word, word) for word in words]
    wanted, refused = _polarities(words)
    stances = {_STANCE.get(_stem(word)) for word in words}
    stances |= {"like" for word in words if word in vocabulary.DISLIKES}
    names = _topics(_TOKEN.findall(" ".join(_NAME.findall(text)).casefold()))
    return Claim(
        wording=wording,
        wanted=wanted,
        refused=refused,
        stances=frozenset(filter(None, stances)),
        names=names | {topic for topic in _topics(words) if any(map(str.isdigit, topic))},
        labels=frozenset(first or second for first, second in _LABEL.findall(plain)),
        sides=_sides(words),
        attributes={key: _value_terms(value) for key, value in attributes_of(text) if value},
        spelling={term(word): word for word in words},
    )


def is_number(word: str) -> bool:
    return word.lstrip("-")[:1].isdigit()


def _same_form(word: str) -> str:
    """Forgive "live" against "lives", but not against "lived"."""
    if word in ("never", "no", "不要", "别"):
        return "not"
    if word == "has":
        return "have"
    return _stem(word) if len(word) > 3 and not word.endswith(("ed", "ing")) else word


def _is_topic(word: str) -> bool:
    stem = _stem(word)
    return word in _BY_FULL_FORM or not (
        word in (",", ";", "before", "=")
        or stem in _GRAMMAR
        or stem in _STANCE
        or word in vocabulary.NEGATIONS
        or word in vocabulary.DISLIKES
    )


def _topics(words: list[str]) -> Terms:
    return frozenset(term(word) for word in words if _is_topic(word))


def _value_terms(value: str) -> Terms:
    words = _TOKEN.findall(value.casefold())
    return frozenset(term(word) for word in words if word not in ("a", "an", "the", ","))


def _polarities(words: list[str]) -> tuple[Terms, tuple[Terms, ...]]:
    """A negation reaches to the end of its clause, or on through a list that follows it."""
    wanted: list[str] = []
    refused: list[list[str]] = []
    current = wanted
    for index, word in enumerate(words):
        if word in vocabulary.NEGATIONS or word in vocabulary.DISLIKES:
            refused.append(current := [])
        elif word in (",", "or", "and") and current is not wanted:
            rest = words[index + 1 :]
            if rest and _stem(rest[0]) in _STANCE:
                current = wanted
            elif word != "," or "or" in rest[:4]:
                refused.append(current := [])
            else:
                current = wanted
        elif word == ";":
            current = wanted
        else:
            current.append(word)
    return _topics(wanted), tuple(filter(None, map(_topics, refused)))


def _sides(words: list[str]) -> tuple[Terms, Terms] | None:
    pivots = [index for index, word in enumerate(words) if word in _PIVOTS]
    if not pivots:
        return None
    pivot = words.index("before") if "before" in words else pivots[-1]
    left, right = _topics(words[:pivot]), _topics(words[pivot + 1 :])
    return left - right, right - left
