"""Which of a person's extra documents an item belongs in, going by the purposes they gave."""

import re
from collections.abc import Mapping

from bridge.targets.conf import PURPOSE_SIMILARITY
from bridge.targets.plan import Entry, Topic
from foundation.text import stemmer
from foundation.text.normalize import fold

_WORD = re.compile(r"[\u3040-\u9fff]{2}|[^\W\d_\u3040-\u9fff]{3,}")
_FILLER = frozenset(
    fold(
        "about all and any anything are everything for from has have how into notes other our "
        "related that the their things this use user what when where which with your"
    ).split()
)


def best_purpose(entry: Entry, purposes: Mapping[str, str]) -> str | None:
    """A subject ("food and diet") that fits the item wins over the name of its topic ("facts")."""
    topics = {name: _topic_named(purpose) for name, purpose in purposes.items()}
    subjects = {name: purposes[name] for name, topic in topics.items() if topic is None}
    scores = _scores(entry.text, subjects) if subjects else {}
    best = max(scores, key=scores.__getitem__, default=None)
    if best and scores[best] >= PURPOSE_SIMILARITY():
        return best
    return next((name for name, topic in topics.items() if topic is entry.topic), None)


def _topic_named(purpose: str) -> Topic | None:
    word = purpose.lower().replace("-", "").strip()
    return next((topic for topic in Topic if topic in (word, f"{word}s")), None)


def _scores(text: str, subjects: Mapping[str, str]) -> dict[str, float]:
    """A word in common counts for as much as meaning can, and works without the model."""
    from foundation.text.embeddings import EmbeddingUnavailableError, embed

    scores = {name: float(len(_stems(text) & _stems(about))) for name, about in subjects.items()}
    try:
        vectors = embed([text, *subjects.values()])
    except EmbeddingUnavailableError:
        return scores
    nearness = vectors[1:] @ vectors[0]
    return {name: scores[name] + float(near) for name, near in zip(scores, nearness, strict=True)}


def _stems(text: str) -> set[str]:
    words = [word for word in _WORD.findall(fold(text)) if word not in _FILLER]
    return set(stemmer.english().stemWords(words))
