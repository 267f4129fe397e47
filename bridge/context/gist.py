"""What a short text is about, and how near two such texts are."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from foundation.text.embeddings import DEFAULT_MODEL, MODEL, EmbeddingUnavailableError, embed
from foundation.text.irregular_words import FILLER
from foundation.text.terms import stems, term_id, terms

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Vector = NDArray[np.float32]

# A request says what it wants early on, and embedding takes time in step with length.
_READ_CHARACTERS = 2000
_EMBEDDED_CHARACTERS = 300
_WORDS_WEIGHT = 0.4
# One word in common is weak evidence, even if a text has no other.
_TERMS_FOR_FULL_MATCH = 3
_FILLER = frozenset(stems(FILLER))
_LAST_LATIN = "\u024f"


@dataclass(frozen=True)
class Gist:
    text: str

    @cached_property
    def terms(self) -> frozenset[int]:
        found = set(terms(self.text[:_READ_CHARACTERS])) - _FILLER
        # One Han character is common to too many words to say that two texts share a subject.
        return frozenset(term_id(term) for term in found if len(term) > 1)

    @cached_property
    def vector(self) -> "Vector | None":
        """None where the model is missing, or can't read the text. Words then decide alone."""
        opening = self.text[:_EMBEDDED_CHARACTERS]
        latin = [char <= _LAST_LATIN for char in opening if char.isalpha()]
        if not latin or (MODEL() == DEFAULT_MODEL and 2 * sum(latin) <= len(latin)):
            return None
        try:
            vector: Vector = embed([opening])[0]
        except EmbeddingUnavailableError:
            return None
        return vector

    def nearness(self, other_terms: frozenset[int], other_vector: "Vector | None") -> float:
        """About 0 for nothing in common and 1 or more for the same thing."""
        fewer = min(len(self.terms), len(other_terms))
        shared = len(self.terms & other_terms) / max(fewer, _TERMS_FOR_FULL_MATCH)
        if other_vector is None or self.vector is None or len(self.vector) != len(other_vector):
            return math.sqrt(shared)
        return float(self.vector @ other_vector) + _WORDS_WEIGHT * shared
