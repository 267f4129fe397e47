"""How two short statements relate: the same, a paraphrase, a contradiction, or unrelated.

Words decide. An embedding can't: a statement and its reverse have the same one. It is asked
only whether the words that two statements don't share mean the same.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from itertools import pairwise
from typing import TYPE_CHECKING

from foundation.errors import SignoffError
from foundation.text import vocabulary
from foundation.text.claims import Claim, Terms, is_number, read_claim, term

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Embed = Callable[[Sequence[str]], "NDArray[np.float32]"]

LONGEST_STATEMENT = 600
"""Beyond this many characters a text is a document: it can repeat another but not contradict it."""
SHARED_FOR_PARAPHRASE = 2 / 3
SHARED_FOR_NEAR_COPY = 0.85
SIMILAR_WORDS = 0.78
SIMILAR_STATEMENTS = 0.68

_OPPOSITE = {
    term(word): term(other)
    for pair in vocabulary.OPPOSITES
    for word, other in (pair, reversed(pair))
}
_CHOICE = {
    term(word): group[0] for group in vocabulary.RIVALS + vocabulary.OPPOSITES for word in group
}
_GENERIC = {term(word) for word in vocabulary.GENERIC}
_AMBIGUOUS = {term(word) for word in vocabulary.AMBIGUOUS}


class Relation(StrEnum):
    SAME = "same"
    PARAPHRASE = "paraphrase"
    CONTRADICTION = "contradiction"
    UNRELATED = "unrelated"


def compare(first: str, second: str) -> Relation:
    """Compare by words alone. The answer does not depend on the order of the two."""
    return Comparer().compare(first, second)


class Comparer:
    """Compares many statements, reading each once. It holds their text, so keep it for one job.

    Given ``embed``, it finds more paraphrases. If the model is unavailable it goes on without.
    """

    def __init__(self, embed: Embed | None = None) -> None:
        self._embed = embed
        self._claims: dict[str, Claim] = {}
        self._vectors: dict[str, NDArray[np.float32]] = {}

    def compare(self, first: str, second: str) -> Relation:
        if first.split() == second.split():
            return Relation.SAME
        if max(len(first), len(second)) > LONGEST_STATEMENT:
            return _compare_documents(first, second)
        a, b = self._claim(first), self._claim(second)
        if a.wording and a.wording == b.wording:
            return Relation.SAME
        values = [
            (a.attributes[key], b.attributes[key]) for key in {*a.attributes} & {*b.attributes}
        ]
        if values:
            agree = all(one <= other or other <= one for one, other in values)
            return Relation.PARAPHRASE if agree else Relation.CONTRADICTION
        if not _same_stance(a, b):
            return Relation.UNRELATED
        if _negates(a, b) or _negates(b, a) or _reversed(a, b) or _changes_one_value(a, b):
            return Relation.CONTRADICTION
        if self._rewords(a, b, lambda: self._similarity(first, second)):
            return Relation.PARAPHRASE
        return Relation.UNRELATED

    def matches(self, text: str, others: Sequence[str]) -> Iterator[tuple[int, Relation]]:
        """The index of each of ``others`` that is related to ``text``, and how."""
        for index, other in enumerate(others):
            if (relation := self.compare(text, other)) is not Relation.UNRELATED:
                yield index, relation

    def pairs(self, texts: Sequence[str]) -> Iterator[tuple[int, int, Relation]]:
        """Each related pair of indexes, the lower first. Only texts with a common topic meet."""
        holders: dict[str, list[int]] = defaultdict(list)
        for index, text in enumerate(texts):
            keys = self.topics(text)
            for earlier in sorted({other for key in keys for other in holders[key]}):
                if (relation := self.compare(texts[earlier], text)) is not Relation.UNRELATED:
                    yield earlier, index, relation
            for key in keys:
                holders[key].append(index)

    def topics(self, text: str) -> set[str]:
        """Keys to index a statement by: two that are related have at least one in common."""
        claim = self._claim(text[:LONGEST_STATEMENT])
        terms = {_CHOICE.get(word, word) for word in claim.terms}
        return {*terms, *claim.attributes, " ".join(claim.wording)}

    def _claim(self, text: str) -> Claim:
        if text not in self._claims:
            self._claims[text] = read_claim(text)
        return self._claims[text]

    def _rewords(self, a: Claim, b: Claim, similarity: Callable[[], float]) -> bool:
        signed_a, signed_b = _signed(a), _signed(b)
        shared = signed_a & signed_b
        only_a = {word.removeprefix("¬") for word in signed_a - shared}
        only_b = {word.removeprefix("¬") for word in signed_b - shared}
        if not {word.removeprefix("¬") for word in shared} - _GENERIC or only_a & only_b:
            return False
        overlap = len(shared) / len(signed_a | signed_b)
        if not only_a or not only_b:
            return (
                (only_a | only_b) <= _GENERIC
                or overlap >= SHARED_FOR_PARAPHRASE
                or (overlap >= 1 / 3 and similarity() >= SIMILAR_STATEMENTS)
            )
        if _has_name(a, only_a) and _has_name(b, only_b):
            return False
        if overlap < 1 / 4 or bool(a.refused) != bool(b.refused):
            return False
        rest_a, rest_b = _spelled(a, only_a), _spelled(b, only_b)
        return (
            self._similarity(rest_a, rest_b) >= SIMILAR_WORDS and similarity() >= SIMILAR_STATEMENTS
        )

    def _similarity(self, first: str, second: str) -> float:
        # The default model knows only English, and finds all text in another script alike.
        if self._embed is None or max(first + second) > "\u2fff":
            return 0.0
        if missing := [text for text in (first, second) if text not in self._vectors]:
            try:
                self._vectors.update(zip(missing, self._embed(missing), strict=True))
            except SignoffError:
                self._embed = None
                return 0.0
        return float(self._vectors[first] @ self._vectors[second])


def _compare_documents(first: str, second: str) -> Relation:
    a, b = _shingles(first), _shingles(second)
    near = len(a & b) >= SHARED_FOR_NEAR_COPY * len(a | b)
    return Relation.PARAPHRASE if near else Relation.UNRELATED


def _shingles(text: str) -> set[tuple[str, str]]:
    return set(pairwise(["", *text.casefold().split()]))


def _same_stance(a: Claim, b: Claim) -> bool:
    """Having a dog, liking dogs and knowing about dogs are three things."""
    both = a.stances | b.stances
    if a.stances & b.stances or both <= {"use"}:
        return True
    if a.stances and b.stances:
        return both <= {"like", "use"}
    return len(a.terms & b.terms) > 1 or (both == {"like"} and a.terms == b.terms)


def _signed(claim: Claim) -> Terms:
    """Terms marked with their polarity, where "not long answers" reads as "short answers"."""
    signed = set(claim.wanted)
    chosen = {_CHOICE[word] for word in claim.wanted if word in _CHOICE}
    for refused in claim.refused:
        # "Use pnpm" already says "not npm".
        if all(_CHOICE.get(word) in chosen for word in refused):
            continue
        if refused & _OPPOSITE.keys():
            signed |= {_OPPOSITE.get(word, word) for word in refused}
        else:
            signed |= {f"¬{word}" for word in refused}
    return frozenset(signed)


def _negates(a: Claim, b: Claim) -> bool:
    """Whether ``a`` refuses what ``b`` wants, in the same circumstances."""
    for refused in a.refused:
        if not refused <= b.wanted or refused <= b.against:
            continue
        only_a, only_b = a.wanted - b.wanted, b.wanted - refused - a.wanted
        if any(_is_choice(word, a, b) for word in refused):
            # A tool's name is specific enough, unless each names another place for it.
            if len(only_b) <= 3 and not (only_a - _CHOICE.keys() and only_b):
                return True
        elif len(only_b) < len(refused) and (not only_a or a.wanted <= b.against or a.stances):
            return True
    return False


def _reversed(a: Claim, b: Claim) -> bool:
    if (
        not (a.sides and b.sides)
        or len(a.terms ^ b.terms) > 1
        or bool(a.refused) != bool(b.refused)
    ):
        return False
    return bool(a.sides[0] & b.sides[1] and a.sides[1] & b.sides[0])


def _changes_one_value(a: Claim, b: Claim) -> bool:
    """One number or one choice differs. With two differences they speak of different cases."""
    if (a.stances | b.stances) & {"know"}:
        return False
    signed_a, signed_b = _signed(a), _signed(b)
    only_a, only_b = signed_a - signed_b, signed_b - signed_a
    changes = [(x, y) for x in only_a for y in only_b if _exclude_each_other(x, y)]
    if len(changes) != 1 or not all(is_number(x) or _is_choice(x, a, b) for x in changes[0]):
        return False
    rest_a, rest_b = (
        {word for word in only - {changed} if not word.startswith("¬")}
        for only, changed in zip((only_a, only_b), changes[0], strict=True)
    )
    if is_number(changes[0][0]):
        if a.labels or b.labels:
            return False
        return bool(signed_a & signed_b) and len(rest_a | rest_b) <= len(signed_a & signed_b) // 2
    return (
        not (rest_a and rest_b)
        and len(rest_a | rest_b) <= 2
        and all(map(is_number, rest_a & a.names | rest_b & b.names))
    )


def _is_choice(word: str, a: Claim, b: Claim) -> bool:
    if word in _AMBIGUOUS:
        return "use" in a.stances & b.stances or bool(a.terms & b.terms - {word})
    return word in _CHOICE


def _exclude_each_other(first: str, second: str) -> bool:
    if is_number(first) and is_number(second):
        return True
    return first in _CHOICE and _CHOICE[first] == _CHOICE.get(second)


def _has_name(claim: Claim, words: set[str]) -> bool:
    return bool(words & claim.names or words & _CHOICE.keys())


def _spelled(claim: Claim, words: set[str]) -> str:
    return " ".join(spelling for word, spelling in claim.spelling.items() if word in words)
