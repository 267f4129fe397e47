"""Text as search terms: stems for spaced scripts, and character n-grams for the others."""

import unicodedata
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from foundation.text import stemmer
from foundation.text.irregular_words import BASE_FORMS, STOP_WORDS
from foundation.text.patterns import regex

# Thai, kana, Han and Hangul: scripts in which spaces don't mark off what one would search for.
_UNSPACED = "\u0e01-\u0e4e\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0002ffff"
_RUN = regex(f"[{_UNSPACED}]+")
_WORD = regex(rf"[^\W_{_UNSPACED}]+(?:\+\+|#(?!\w))?")
_HUMP = regex(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ACCENTS = regex("[\u0300-\u036f]")
_FIRST_HAN = "\u3400"
_LETTERS = "abcdefghijklmnopqrstuvwxyz"

_SEPARATORS = bytes(byte for byte in range(128) if not chr(byte).isalnum() and byte not in b"+#")
_TO_SPACES = bytes.maketrans(_SEPARATORS, b" " * len(_SEPARATORS))


def terms(text: str) -> list[str]:
    """Every term of the text, with repeats. ``parseDate`` also gives those of its two parts."""
    if text.isascii():
        return stems(words(text))
    text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    text = unicodedata.normalize("NFC", text)
    return stems(words(text)) + [gram for run in _RUN.findall(text) for gram in _grams(run)]


def pieces(text: str) -> list[bytes]:
    """A very fast first cut, so that each distinct piece of a long text is read only once.

    The terms of the pieces are those of the text.
    """
    return text.encode(errors="replace").translate(_TO_SPACES).split()


def terms_of_each(distinct: Sequence[bytes]) -> tuple[list[int], list[str]]:
    """The terms of all the pieces, and for each term the place of its piece."""
    places, plain, other_places, other = [], [], [], []
    for place, piece in enumerate(distinct):
        if piece.isalnum() and (piece.islower() or piece.istitle() or piece.isdigit()):
            if (word := piece.decode().lower()) not in STOP_WORDS:
                places.append(place)
                plain.append(word)
        else:
            found = terms(piece.decode())
            other_places += [place] * len(found)
            other += found
    return places + other_places, stems(plain) + other


def words(text: str) -> list[str]:
    """The lower-case words that carry meaning, of spaced scripts only."""
    found = []
    for word in _WORD.findall(text):
        found.append(word.casefold())
        if not (word.islower() or word.istitle()) and len(parts := _HUMP.split(word)) > 1:
            found += [part.casefold() for part in parts]
    return [word for word in found if word not in STOP_WORDS]


def stems(plain: Iterable[str]) -> list[str]:
    stemmed: list[str] = stemmer.english().stemWords([BASE_FORMS.get(word, word) for word in plain])
    return stemmed


def term_id(term: str) -> int:
    """Numbers let a whole index be merged and searched as arrays, with no vocabulary to keep."""
    return zlib.crc32(term.encode())


def located(text: str) -> Iterator[tuple[str, int, int]]:
    """Each term with the span of the text that it came from, in no particular order."""
    plain = []
    for match in _WORD.finditer(text):
        word = match[0]
        if not (word.isascii() and (word.islower() or word.istitle())):
            yield from ((term, *match.span()) for term in terms(word))
        elif word.lower() not in STOP_WORDS:
            plain.append(match)
    for term, match in zip(stems(match[0].lower() for match in plain), plain, strict=True):
        yield term, *match.span()
    for run in _RUN.finditer(text):
        grams = set(_grams(run[0]))
        for start, size in product(range(*run.span()), (1, 2)):
            if start + size <= run.end() and (gram := text[start : start + size]) in grams:
                yield gram, start, start + size


def respellings(word: str) -> set[str]:
    """The terms of everything that is one slip of the finger away from the word."""
    cuts = [(word[:at], word[at:]) for at in range(1, len(word) + 1)]
    near = [head + tail[1:] for head, tail in cuts]
    near += [head + tail[1] + tail[0] + tail[2:] for head, tail in cuts if len(tail) > 1]
    near += [head + new + tail[drop:] for head, tail in cuts for new in _LETTERS for drop in (0, 1)]
    return set(stems(near))


def _grams(run: str) -> list[str]:
    # One Han character is often a word. One kana or Thai letter is only a sound.
    singles = [character for character in run if character >= _FIRST_HAN]
    return singles + list(map(str.__add__, run, run[1:])) if len(run) > 1 else [run]
