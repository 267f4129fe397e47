"""Whether two notes are about one thing, where no reader has said so."""

import re
from typing import TYPE_CHECKING

from foundation.errors import SignoffError
from foundation.text import embeddings
from foundation.text.claims import read_claim
from foundation.text.compare import Comparer, Relation
from foundation.text.terms import terms

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# Cosines. Distinct rules about one subject reach 0.7, so below the first it takes a shared quote.
_REWORDED, _ON_ONE_QUOTE, _SAME_SUBJECT = 0.75, 0.62, 0.4
_WITHIN = 0.8
NEGATION = re.compile(r"\b(?:no|not|never|avoid|without)\b|n['’]t\b|[不别勿禁]", re.IGNORECASE)
# The embedding model knows the long forms only.
_SHORT_FORMS = {"pr": "pull request", "mr": "merge request", "repo": "repository"}
_SHORT_FORM = re.compile(rf"\b({'|'.join(_SHORT_FORMS)})(?=s?\b)", re.IGNORECASE)


def spelled_out(text: str) -> str:
    return _SHORT_FORM.sub(lambda match: _SHORT_FORMS[match[1].lower()], text)


class Likeness:
    """It holds the texts that it has seen, so keep it for one job."""

    def __init__(self) -> None:
        self._comparer = Comparer(embeddings.embed)
        self._terms: dict[str, frozenset[str]] = {}
        self._vectors: dict[str, NDArray[np.float32]] = {}

    def relation(self, first: str, second: str) -> Relation:
        return self._comparer.compare(first, second)

    def rewords(self, first: str, second: str, *, on_one_quote: bool = False) -> bool:
        if self._shared(first, second) < 1 / 3 or _name_different_things(first, second):
            return False
        return self._cosine(first, second) >= (_ON_ONE_QUOTE if on_one_quote else _REWORDED)

    def share_terms(self, first: str, second: str) -> bool:
        return self._shared(first, second) > 0

    def share_a_subject(self, first: str, second: str) -> bool:
        return self._shared(first, second) >= 1 / 2 or self._cosine(first, second) >= _SAME_SUBJECT

    def is_within(self, statement: str, passage: str) -> bool:
        """Whether the passage says it, among other things or not."""
        own, theirs = self._terms_of(statement), self._terms_of(passage)
        if len(own & theirs) < len(own) / 3 or not own:
            return False
        relation = self.relation(statement, passage)
        if relation is Relation.CONTRADICTION:
            return False
        if relation is not Relation.UNRELATED:
            return len(own & theirs) >= len(own) / 2
        agrees = bool(NEGATION.search(statement)) <= bool(NEGATION.search(passage))
        is_brief = len(theirs) <= 4 * len(own)
        return agrees and is_brief and len(own & theirs) >= _WITHIN * len(own)

    def _shared(self, first: str, second: str) -> float:
        """The share of the shorter one's terms that the other has too."""
        one, other = self._terms_of(first), self._terms_of(second)
        return len(one & other) / max(1, min(len(one), len(other)))

    def _terms_of(self, text: str) -> frozenset[str]:
        if text not in self._terms:
            self._terms[text] = frozenset(terms(spelled_out(text)))
        return self._terms[text]

    def _cosine(self, first: str, second: str) -> float:
        """Where the model is missing or can't read them, the share of terms in common stands in."""
        texts = (first, second)
        try:
            if all(map(embeddings.can_read, texts)):
                missing = [text for text in texts if text not in self._vectors]
                vectors = embeddings.embed([spelled_out(text) for text in missing])
                self._vectors.update(zip(missing, vectors, strict=True))
                return float(self._vectors[first] @ self._vectors[second])
        except SignoffError:
            pass
        one, other = map(self._terms_of, texts)
        return len(one & other) / max(1, len(one | other))


def _name_different_things(first: str, second: str) -> bool:
    one, other = read_claim(first), read_claim(second)
    return bool(one.names - other.terms and other.names - one.terms)
