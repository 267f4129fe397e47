"""The words of a request that say what is asked for, in English and Chinese."""

import unicodedata
from itertools import pairwise

from foundation.text import stemmer
from foundation.text.patterns import regex


def listed(spaced: str) -> frozenset[str]:
    return frozenset(spaced.split())


FUNCTION_WORDS = listed(
    "a about after again all also am an and another any anything are as at be been before being "
    "but by can can't could d did didn't do does doesn't don't each else for from had has have he "
    "her here hey hi him his how i i'd i'll i'm i've if im in into is isn't it it's its just let "
    "let's like ll m may me might mine more much many must my no not now of ok okay on one only "
    "or other our over please pls s same shall she should so some something still t than thanks "
    "that that's the their them then there these they this those to too us very was way we we're "
    "were what what's whats when where where's which while who who's why will with would yes yet "
    "you you're your up out off because really since until between under"
)
# They carry a request without saying what it is for.
LIGHT_VERBS = listed("get give go going got help know need see tell want wanna wish take able try")
_CHINESE_FILLER = regex(
    "可不可以|能不能|可以|麻烦|帮我|帮忙|给我|替我|一下|一个|一份|这个|那个|这些|我们|我想|我要|需要"
    "|[今明后昨]天|[这本上下]周(?!报)|一[张封场次些]"
    "|怎么样|怎么|什么|如何|请问|谢谢|[请把的了吗呢吧啊呀我你您是在和这那]"
)
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = regex(rf"[{_UNSPACED}]+|[^\W_{_UNSPACED}]+(?:'[a-z]+)?")
_UNSPACED_RUN = regex(f"[{_UNSPACED}]")
_LATIN_END = "\u0250"


def words(text: str) -> list[str]:
    """Lower-case words. In a script without spaces, the runs between filler words."""
    text = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    return _WORD.findall(_CHINESE_FILLER.sub(" ", text))


def is_unspaced(word: str) -> bool:
    return bool(_UNSPACED_RUN.match(word))


def is_content(word: str) -> bool:
    return word not in FUNCTION_WORDS and word not in LIGHT_VERBS and not word.isdigit()


def stem(word: str) -> str:
    return str(stemmer.english().stemWord(word))


def terms(text: str, *, content_only: bool = True) -> set[str]:
    """Stems; in a script without spaces, single characters and pairs of them."""
    found: set[str] = set()
    for word in words(text):
        if is_unspaced(word):
            found.update(word, (word[start : start + 2] for start in range(len(word) - 1)))
        elif not content_only or is_content(word):
            found.add(stem(word))
    return found


def phrasings(text: str) -> dict[str, bool]:
    """Every stem and every pair of neighbours, and whether it holds a word of content.

    The first word pairs with the start.
    """
    stems = [(stem(word), is_content(word)) for word in words(text)]
    pairs = pairwise([("", False), *stems])
    return dict(stems) | {f"{a} {b}": first or second for (a, first), (b, second) in pairs}


def is_latin(text: str) -> bool:
    """A Chinese character says about as much as three letters."""
    letters = [char < _LATIN_END for char in text if char.isalpha()]
    return letters.count(True) >= 3 * letters.count(False)
