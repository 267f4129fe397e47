"""Whether a model's wording says only what the person said, in the person's language."""

from foundation.text.language import is_english
from foundation.text.normalize import fold
from foundation.text.patterns import regex

_WORD = regex(r"[\u3040-\u9fff\uac00-\ud7af]|\d+|[^\W\d_\u3040-\u9fff\uac00-\ud7af]+")
_STEM = 4
_FRAMING = regex(
    r"an?|the|is|are|has|have|in|on|at|of|to|as|and|for|with|their|them|be|been|does|do|s|t"
    r"|not|user|prefers?|likes?|dislikes?|wants?|uses?|works?|lives?"
)
_GRAMMAR = regex(r"i|m|ve|am|my|me|we|our|you|your|from|now|please|so|it|我|的|了|是")
_NEGATION = regex(
    r"\b(?:no|not|never|without|cannot|avoids?|dislikes?|hates?|stop|skip|non)\b|n't|[不别没勿无]|讨厌"
)
_EXACT = regex(r"\d+|https?://\S+|(?<=\s)[A-Z]\w+")


def support(value: str, quote: str, context: str) -> float:
    """The share of the value's words that are in the context; 0 if it adds or flips something."""
    known = fold(context)
    if bool(_NEGATION.search(fold(value))) != bool(_NEGATION.search(fold(quote))):
        return 0.0
    if any(fold(detail) not in known for detail in _EXACT.findall(value)):
        return 0.0
    words = _WORD.findall(fold(value))
    if is_english(context):
        words = [word for word in words if not _FRAMING.fullmatch(word)]
    stems = {word[:_STEM] for word in _WORD.findall(known)}
    return sum(word[:_STEM] in stems for word in words) / len(words) if words else 0.0


def coverage(value: str, quote: str) -> float:
    """The share of the quote's words that the value keeps. "Pork" is no note of "I eat no pork"."""
    words = _WORD.findall(fold(quote))
    words = [word for word in words if not (_FRAMING.fullmatch(word) or _GRAMMAR.fullmatch(word))]
    kept = _WORD.findall(fold(value))
    if len(kept) < 2 or "_" in value.replace("_", "", quote.count("_")):
        return 0.0
    stems = {word[:_STEM] for word in kept}
    return sum(word[:_STEM] in stems for word in words) / len(words) if words else 0.0
