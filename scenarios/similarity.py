"""How alike short texts are: by embedding where the model can read them, else by their words."""

import math
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from foundation.text import embeddings
from scenarios import request_words

Matrix = NDArray[np.float32]
Embedder = Callable[[Sequence[str]], Matrix]

_UNRELATED = (
    "明天上海会下雨吗",
    "把这份合同翻译成德语",
    "修复登录页面的错误",
    "推荐一家附近的餐厅",
)
_READS_BELOW = 0.3
_WORD_SHARE = 0.4
# An embedding passes over small words, which are all that tells "is it on" from "put it on".
_SMALL_WORDS = 1.4
# As if this many other texts had been seen, so that a word shared by all of five still counts.
_UNSEEN_TEXTS = 20
_reads_other_scripts: dict[str, bool] = {}


def vectors_of(texts: Sequence[str], embed: Embedder | None = None) -> Matrix:
    """A row of zeros for each text that the model can't read, and no columns without a model."""
    embed = embed or embeddings.embed
    try:
        readable = [
            index
            for index, text in enumerate(texts)
            if request_words.is_latin(text) or _polyglot(embed)
        ]
        found = embed([texts[index] for index in readable])
    except embeddings.EmbeddingUnavailableError:
        return np.zeros((len(texts), 0), dtype=np.float32)
    vectors = np.zeros((len(texts), found.shape[1]), dtype=np.float32)
    vectors[readable] = found
    return vectors


def _polyglot(embed: Embedder) -> bool:
    """An English model gives all Chinese sentences nearly one vector, whatever they say."""
    model = embeddings.MODEL()
    if model not in _reads_other_scripts:
        probes = embed(_UNRELATED)
        _reads_other_scripts[model] = mean_between_members(probes @ probes.T) < _READS_BELOW
    return _reads_other_scripts[model]


def pack(vector: Matrix) -> bytes:
    return vector.astype("<f2").tobytes()


def unpack(packed: bytes) -> Matrix:
    return np.frombuffer(packed, dtype="<f2").astype(np.float32)


def mean_between_members(similarities: Matrix) -> float:
    size = len(similarities)
    if size < 2:
        return 1.0
    return float(similarities.sum() - similarities.trace()) / (size * (size - 1))


class Space:
    """A set of texts. A word counts for more the fewer of them use it, so that in a narrow
    domain the words that everything shares stop counting."""

    def __init__(self, texts: Sequence[str], vectors: Matrix) -> None:
        self.texts = texts
        self.vectors = vectors
        self.readable = np.count_nonzero(vectors, axis=1) > 0
        bags = [
            request_words.terms(text, content_only=not readable)
            for text, readable in zip(texts, self.readable, strict=True)
        ]
        users = Counter(term for bag in bags for term in bag)
        weight = {
            term: math.log((len(bags) + _UNSEEN_TEXTS) / (count + 1)) * (1 if count > 1 else 0.5)
            for term, count in users.items()
        }
        self.weights: list[dict[str, float]] = []
        for text, bag in zip(texts, bags, strict=True):
            small = bag - request_words.terms(text)
            own = {term: weight[term] * (_SMALL_WORDS if term in small else 1) for term in bag}
            length = math.hypot(*sorted(own.values()))
            self.weights.append({t: own[t] / length for t in sorted(bag) if users[t] > 1})

    def __len__(self) -> int:
        return len(self.texts)

    def compare(self, rows: Sequence[int], columns: Sequence[int]) -> tuple[Matrix, Matrix]:
        """Likeness of meaning, which has a fixed scale, and that blended with shared words, which
        is better at telling neighbours apart."""
        shared = self._shared_words(rows, columns)
        meaning = self.vectors[list(rows)] @ self.vectors[list(columns)].T
        blended = (1 - _WORD_SHARE) * meaning + _WORD_SHARE * shared
        embedded = np.outer(self.readable[list(rows)], self.readable[list(columns)])
        if not embedded.all():
            # Paraphrases share about a quarter of their words; the root puts that on one scale.
            meaning = np.where(embedded, meaning, np.sqrt(shared))
            blended = np.where(embedded, blended, meaning)
        return meaning, blended

    def _shared_words(self, rows: Sequence[int], columns: Sequence[int]) -> Matrix:
        in_rows = {term for row in rows for term in self.weights[row]}
        common = sorted(in_rows & {term for column in columns for term in self.weights[column]})
        position = {term: index for index, term in enumerate(common)}

        def dense(members: Sequence[int]) -> Matrix:
            matrix = np.zeros((len(members), len(position)), dtype=np.float32)
            for row, member in enumerate(members):
                for term, weight in self.weights[member].items():
                    if term in position:
                        matrix[row, position[term]] = weight
            return matrix

        return dense(rows) @ dense(columns).T
