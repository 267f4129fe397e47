"""Reword "I live in Lisbon" as "Lives in Lisbon", so that an agent can't take it as its own."""

import re

from profiles.statements import verbs

_CONTRACTIONS = [
    (re.compile(rf"\b{pattern}\b", re.IGNORECASE), replacement)
    for pattern, replacement in (
        ("i'?m", "I am"),
        ("i'?ve got(?= an? | \\d| two| three)", "I have"),
        ("i'?ve", "I have"),
        ("i'd", "I would"),
        ("i'll", "I will"),
        ("i,? (?:for one|personally),", "I"),
        ("dont", "don't"),
        ("cant", "can't"),
        ("my name's", "my name is"),
    )
]
_PRONOUNS = {
    "i am": "they are",
    "i was": "they were",
    "i": "they",
    "me": "them",
    "my": "their",
    "mine": "theirs",
    "myself": "themselves",
    "we": "they",
    "our": "their",
}
# A capital in mid-sentence marks a title ("Despicable Me"), and backticks mark code.
_PRONOUN = re.compile(
    r"`[^`]*`|(?<![\w/.-])(?:[Ii] am|[Ii] was|[Ii]|me|my(?:self)?|^My|^Our|our|^We|we)"
    r"(?![\w/-]|\.\w)"
)
_OWN_FIELD = re.compile(
    r"^my (?=(?:\w+ )?(?:name|favou?rite|preferred|birthday|pronouns|time ?zone|hobby|hobbies)\b)",
    re.I,
)
_ASIDE = re.compile(
    r"(?<=^[Ii] )(?:also|actually|myself|too|sort of) "
    r"|(?<=^[Ii] )do (?=(?:have|like|love|enjoy|prefer|eat|drink|speak|know|own|use|want|need) )"
    r"|,? (?:too|either|as well|btw|by the way|though)$"
)
_WITH_SOMEONE = re.compile(r"^my (\w+) and i\b", re.I)
_SUBORDINATE = re.compile(r"\b(?:to|that|which|who|when|where|because|as|if|I|not|\w+n't|can)\b")


def spelled_out(text: str) -> str:
    text = " ".join(text.replace("’", "'").split())
    for pattern, replacement in _CONTRACTIONS:
        text = pattern.sub(replacement, text)
    return text


def about_them(clause: str) -> str:
    words = _ASIDE.sub("", spelled_out(clause)).split()
    if words[0].lower() == "i":
        words = _conjugated(words[1:])
    text = _OWN_FIELD.sub("", _WITH_SOMEONE.sub(r"they and my \1", " ".join(words)))
    return tidy(_PRONOUN.sub(lambda found: _PRONOUNS.get(found[0].lower(), found[0]), text))


def tidy(text: str) -> str:
    text = " ".join(text.split()).strip(" ,;:.!?，。！？；：、-–—")
    first = text.partition(" ")[0]
    return text[:1].upper() + text[1:] if first.replace("'", "").rstrip(",").isalpha() else text


def _conjugated(words: list[str]) -> list[str]:
    """Conjugate the main verb, and each later one that shares its subject."""
    result: list[str] = []
    expects_verb, main = True, True
    for index, word in enumerate(words):
        bare = word.lower().rstrip(",.!")
        before = words[index - 1].lower() if index else ""
        if expects_verb and not main and bare == "i" and before in ("and", "but"):
            main = True
            continue
        if expects_verb and verbs.is_adverb(bare):
            result.append(word)
            continue
        is_past = before in ("just", "recently") and bare in ("read", "set", "put", "cut", "hit")
        if (
            expects_verb
            and not is_past
            and (main or _shares_subject(bare, words[:index], words[index + 1 :]))
        ):
            word = verbs.third_person(bare) + word[len(bare) :]
        result.append(word)
        expects_verb, main = bare in ("and", "but"), False
    return result


def _shares_subject(word: str, before: list[str], after: list[str]) -> bool:
    if word in ("am", "don't"):
        return True
    if word not in verbs.BASE or not after:
        return False
    return word in ("have", "prefer", "love", "hate", "dislike", "enjoy", "avoid") or not (
        _SUBORDINATE.search(" ".join(before)) or after[0].lower().endswith("s")
    )
