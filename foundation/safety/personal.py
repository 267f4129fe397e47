"""Personal details in text that is about to be served to other people."""

import re
from collections.abc import Iterable

from foundation.text.normalize import fold

_DETAIL = re.compile(
    "|".join(
        (
            r"(?<![\w.+-])(?!git@)[\w.+-]{1,64}@(?!example\.)[a-z][\w-]*(?:\.[a-z][\w-]*)+",
            r"(?<![\w.])\+\d[\d ().-]{7,18}\d",
            r"(?<![\w.-])(?:\(\d{3}\) ?|\d{3}[ .-])\d{2,4}[ .-]\d{4}\b",
            r"(?<![a-z0-9.-])(?:\d{4}[ -]){2,3}\d{4}\b|(?<![a-z0-9.-])\d{9,18}x?(?![a-z0-9])",
            r"\b[a-z]{2}\d{2}(?: ?[a-z0-9]{4}){3,7}\b(?<=\d)",
            r"(?:/users|/home|\b[a-z]:\\users)[\\/](?![<$%{])[\w.-]+",
            r"\b\d{1,5} (?:[a-z]+ ){1,3}(?:street|st\.|avenue|ave\.|road|boulevard|lane)(?!\w)",
            r"\b[a-z]+(?:_[a-z]+)+_\d{3,}\b",
            r"\b(?:born on|date of birth|birthday|dob)\W{1,3}(?:is )?\d[\d/.-]{5,9}",
        )
    )
)
SHORTEST_IDENTIFIER = 3


def personal_details(text: str, identifiers: Iterable[str] = ()) -> list[str]:
    """Addresses, phone and account numbers, home folders, and the given people's identifiers."""
    folded = fold(text)
    found = [match[0] for match in _DETAIL.finditer(folded)]
    for identifier in identifiers:
        # The account mia_li_3668 is Mia Li in prose.
        name = re.findall(r"[^\W\d_]+", fold(identifier).partition("@")[0])
        spellings = [re.escape(fold(identifier)), *([r"[\W_]".join(name)] if len(name) > 1 else [])]
        if len(identifier) >= SHORTEST_IDENTIFIER:
            found += re.findall(rf"(?<![a-z0-9])(?:{'|'.join(spellings)})(?![a-z0-9])", folded)
    return list(dict.fromkeys(found))
