"""Many conversations' segments, merged into the arrays that a query is scored against."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from features.search.segments import (
    COUNT_MASK,
    PASSAGE,
    PASSAGE_MASK,
    PASSAGE_SHIFT,
    TERM_SHIFT,
    Keywords,
    Vectors,
)

K = TypeVar("K")

Numbers = NDArray[np.intp]


@dataclass(frozen=True, slots=True)
class Entry(Generic[K]):
    key: K
    keywords: Keywords
    vectors: Vectors | None = None


class Index(Generic[K]):
    """Never changed once made, so that searches need no lock while a newer one is built.

    A conversation's passages are consecutive. A window is a passage and the one after it, since a
    question and its answer seldom repeat each other's words.
    """

    def __init__(
        self,
        keys: list[K],
        sizes: Numbers,
        passages: NDArray[Any],
        postings: NDArray[np.uint64],
        embedded: Numbers,
        vectors: NDArray[np.float32],
    ) -> None:
        self.keys, self.sizes, self.passages, self.postings = keys, sizes, passages, postings
        self.embedded, self.vectors = embedded, vectors
        self.starts = np.cumsum(sizes) - sizes
        self.owner = np.repeat(np.arange(len(keys)), sizes)
        self.times = np.ascontiguousarray(passages["at"])
        self.joined = self.owner[:-1] == self.owner[1:]
        lengths = passages["terms"].astype(np.float32)
        self.lengths = np.bincount(self.owner, lengths, len(keys)).astype(np.float32)
        self.window_lengths = lengths + self.following(lengths)
        # The sum of two vectors stands in for their window's, which halves the embedding work.
        self.vector_joined = self.owner[embedded[:-1]] == self.owner[embedded[1:]]
        overlap = np.einsum("ij,ij->i", vectors[:-1], vectors[1:])
        self.window_norms = np.ones(len(vectors), np.float32)
        self.window_norms[:-1] = np.sqrt(1 + self.vector_joined * (1.0001 + 2 * overlap))
        self.nbytes: int = sum(getattr(part, "nbytes", 0) for part in vars(self).values())

    @staticmethod
    def empty() -> "Index[Any]":
        none = np.empty(0, np.intp)
        vectors = np.empty((0, 0), np.float32)
        return Index([], none, np.empty(0, PASSAGE), np.empty(0, np.uint64), none, vectors)

    def following(self, values: NDArray[Any]) -> NDArray[Any]:
        """For each passage, the next one's value; 0 at the end of a conversation."""
        shifted = np.zeros_like(values)
        np.multiply(values[1:], self.joined, out=shifted[:-1])
        return shifted

    def frequencies(self, terms: NDArray[np.uint32]) -> tuple[Numbers, Numbers]:
        """Where each term's postings begin, and the number of passages that hold it."""
        lowest = terms.astype(np.uint64) << np.uint64(TERM_SHIFT)
        first = self.postings.searchsorted(lowest)
        return first, self.postings.searchsorted(lowest | np.uint64(0xFFFFFFFF)) - first

    def read(self, first: Numbers, sizes: Numbers) -> tuple[Numbers, Numbers]:
        """The passage and count of each posting in those runs."""
        ends = sizes.cumsum()
        rows = np.arange(sizes.sum()) + (first - ends + sizes).repeat(sizes)
        found = self.postings[rows].view(np.int64)
        return found >> PASSAGE_SHIFT & PASSAGE_MASK, found & COUNT_MASK

    def without(self, keys: Collection[K]) -> "Index[K]":
        if not keys:
            return self
        stays = np.array([key not in keys for key in self.keys], bool)
        if stays.all():
            return self
        kept = stays[self.owner]
        removed_before = np.cumsum(~kept)
        places = self.postings.astype(np.uint32) >> PASSAGE_SHIFT
        staying = kept[places]
        postings = self.postings[staying]
        # A conversation that keeps growing is the last one, and then nothing has to move up.
        if removed_before[kept].any():
            postings -= (removed_before.astype(np.uint32) << PASSAGE_SHIFT)[places[staying]]
        embedded = self.embedded[kept[self.embedded]]
        return Index(
            [key for key in self.keys if key not in keys],
            self.sizes[stays],
            self.passages[kept],
            postings,
            embedded - removed_before[embedded],
            self.vectors[kept[self.embedded]],
        )

    def plus(self, entries: Sequence[Entry[K]]) -> "Index[K]":
        entries = [entry for entry in entries if len(entry.keywords.passages)]
        if not entries:
            return self
        postings, embedded, rows = [], [self.embedded], []
        offset = len(self.passages)
        for entry in entries:
            postings.append(entry.keywords.postings + np.uint64(offset << PASSAGE_SHIFT))
            if entry.vectors is not None and len(marks := entry.vectors.marks):
                wanted = entry.keywords.passages["mark"]
                found = marks.searchsorted(wanted).clip(max=len(marks) - 1)
                have = np.flatnonzero(marks[found] == wanted)
                embedded.append(have + offset)
                rows.append(entry.vectors.rows[found[have]])
            offset += len(entry.keywords.passages)
        merged = np.concatenate(postings)
        merged.sort()
        if len(self.postings):
            merged = np.insert(self.postings, self.postings.searchsorted(merged), merged)
        return Index(
            self.keys + [entry.key for entry in entries],
            np.append(self.sizes, [len(entry.keywords.passages) for entry in entries]),
            np.concatenate([self.passages, *(entry.keywords.passages for entry in entries)]),
            merged,
            np.concatenate(embedded),
            self._vectors_plus(rows),
        )

    def _vectors_plus(self, rows: list[NDArray[np.int8]]) -> NDArray[np.float32]:
        if not rows:
            return self.vectors
        old = len(self.vectors)
        vectors = np.concatenate([self.vectors, *rows] if old else rows, dtype=np.float32)
        new = vectors[old:]
        new /= np.sqrt(np.einsum("ij,ij->i", new, new)).clip(min=1e-9)[:, None]
        return vectors
