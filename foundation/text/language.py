"""Whether a text is in a language that the rules can read: English or Chinese."""

import re

from foundation.text.sentences import is_chinese

_ENGLISH = re.compile(
    r"\b(?:the|this|that|it|are|of|and|with|you|your|what|my|from|not|to|for|please|i')\b", re.I
)
# Another script, or a common word of a language that is written in Latin letters.
_FOREIGN = re.compile(
    r"[^\W\x00-\x7f]|\b(?:ich|mein\w*|und|nicht|immer|bitte|je|suis|mon|les|toujours|soy|tengo|yo"
    r"|el|en|una?|que|siempre|sou|tenho|eu|em|meu|sempre|sono|di|che|ik|mijn|een|jag|jeg|saya|de"
    r"|la|mi|jestem)\b",
    re.I,
)
_WORD = re.compile(r"[^\W\d_]{2,}")
# English prose of this many words has one of its small words in it.
_LONG = 9


def is_english(text: str) -> bool:
    if is_chinese(text):
        return False
    return bool(_ENGLISH.search(text)) or not (
        _FOREIGN.search(text) or len(_WORD.findall(text)) >= _LONG
    )


def rules_can_read(text: str) -> bool:
    return is_chinese(text) or is_english(text)
