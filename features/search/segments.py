"""One conversation's share of the index, as arrays that turn into bytes and back."""

import struct
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import chain, count, islice, pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from conversations.transcript import Turn
from features.search.passages import EMBEDDED_PASSAGES, searchable_text, spans
from foundation.ids import ID_LENGTH
from foundation.text.terms import pieces, term_id, terms_of_each

PASSAGE = np.dtype(
    [
        ("turn", "<u4"),
        ("start", "<u4"),
        ("end", "<u4"),
        ("terms", "<u4"),
        ("at", "<i8"),
        # A checksum of the text, by which its vector is found; 0 where it gets none.
        ("mark", "<u4"),
        ("turn_id", f"S{ID_LENGTH}"),
    ]
)

# A posting is one number: term, passage, count. Sorting postings therefore groups them by term.
TERM_SHIFT, PASSAGE_SHIFT = 32, 8
PASSAGE_MASK, COUNT_MASK = 0xFFFFFF, 0xFF

_SIZES = struct.Struct("<II")
# A term takes a hundred bytes until it is a number, and Chinese has two for every character.
_PASSAGES_AT_ONCE = 250


@dataclass(frozen=True, slots=True)
class Keywords:
    passages: NDArray[Any]
    postings: NDArray[np.uint64]

    @classmethod
    def of(cls, turns: Sequence[Turn], started_at: datetime) -> Self:
        passages: list[tuple[int | str, ...]] = []
        terms, postings, found = [np.zeros(0, int)], [np.zeros(0, "<u8")], _passages(turns)
        while some := list(islice(found, _PASSAGES_AT_ONCE)):
            places, ids = _occurrences([pieces(text) for *_place, text, _mark in some])
            terms.append(np.bincount(places, minlength=len(some)))
            keys = ids << TERM_SHIFT | (places + len(passages)) << PASSAGE_SHIFT
            keys, counts = np.unique(keys, return_counts=True)
            postings.append((keys | counts.clip(max=COUNT_MASK)).astype("<u8"))
            for position, start, end, _text, mark in some:
                started_at = turns[position].at or started_at
                at = int(started_at.timestamp())
                passages.append((position, start, end, 0, at, mark, turns[position].id))
        rows = np.array(passages, PASSAGE)
        rows["terms"] = np.concatenate(terms)
        return cls(rows, np.sort(np.concatenate(postings)))

    @classmethod
    def joined(cls, parts: Mapping[int, Self]) -> Self:
        """Each is given by the position of its first turn, and holds until the next begins."""
        if len(parts) == 1:
            return parts[0]
        passages, postings, before = [], [], 0
        for start, end in pairwise([*sorted(parts), 2**32 - 1]):
            part = parts[start]
            kept = int(part.passages["turn"].searchsorted(end - start))
            passages.append(part.passages[:kept].copy())
            passages[-1]["turn"] += start
            own = part.postings[(part.postings >> PASSAGE_SHIFT & PASSAGE_MASK) < kept]
            postings.append(own + np.uint64(before << PASSAGE_SHIFT))
            before += kept
        return cls(np.concatenate(passages), np.sort(np.concatenate(postings)))

    def __bytes__(self) -> bytes:
        sizes = _SIZES.pack(len(self.postings), len(self.passages))
        return sizes + self.postings.tobytes() + self.passages.tobytes()

    @classmethod
    def read(cls, data: bytes) -> Self:
        postings = np.frombuffer(data, "<u8", _SIZES.unpack_from(data)[0], _SIZES.size)
        return cls(np.frombuffer(data, PASSAGE, offset=_SIZES.size + postings.nbytes), postings)


@dataclass(frozen=True, slots=True)
class Vectors:
    """A byte for each dimension, in order of mark. They stay valid when a conversation grows."""

    marks: NDArray[np.uint32]
    rows: NDArray[np.int8]

    @classmethod
    def of(cls, by_mark: dict[int, NDArray[Any]]) -> Self:
        marks = sorted(by_mark)
        rows = np.array([by_mark[mark] for mark in marks], np.float32, ndmin=2)[: len(marks)]
        largest = np.abs(rows).max(axis=1, keepdims=True, initial=1e-9)
        return cls(np.array(marks, "<u4"), np.rint(rows * (127 / largest)).astype(np.int8))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self | None:
        if len(filled := [part for part in parts if len(part.marks)]) < 2:
            return next(iter(filled or parts), None)
        marks, first = np.unique(np.concatenate([part.marks for part in filled]), return_index=True)
        return cls(marks, np.concatenate([part.rows for part in filled])[first])

    def by_mark(self) -> dict[int, NDArray[Any]]:
        return dict(zip(self.marks.tolist(), self.rows, strict=True))

    def __bytes__(self) -> bytes:
        return _SIZES.pack(*self.rows.shape) + self.marks.tobytes() + self.rows.tobytes()

    @classmethod
    def read(cls, data: bytes) -> Self:
        size, dimensions = _SIZES.unpack_from(data)
        marks = np.frombuffer(data, "<u4", size, _SIZES.size)
        rows = np.frombuffer(data, np.int8, offset=_SIZES.size + marks.nbytes)
        return cls(marks, rows.reshape(size, dimensions))


def texts_to_embed(turns: Sequence[Turn]) -> dict[int, str]:
    return {mark: text for *_, text, mark in _passages(turns) if mark}


def _occurrences(cut: list[list[bytes]]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The passage and the term's id, for each time that a term occurs in the passages' pieces."""
    numbering: dict[bytes, int] = defaultdict(count().__next__)
    numbers = np.fromiter(map(numbering.__getitem__, chain.from_iterable(cut)), np.int64)
    owners, found = terms_of_each(list(numbering))
    owner = np.array(owners, np.int64)
    ids = np.fromiter(map(term_id, found), np.int64)[owner.argsort()]
    # A piece may have no term, or several.
    sizes = np.bincount(owner, minlength=len(numbering))
    each = sizes[numbers]
    rows = np.arange(each.sum()) + (sizes.cumsum()[numbers] - each.cumsum()).repeat(each)
    places = np.arange(len(cut), dtype=np.int64).repeat(np.fromiter(map(len, cut), np.intp))
    return places.repeat(each), ids[rows]


def _passages(turns: Sequence[Turn]) -> Iterator[tuple[int, int, int, str, int]]:
    for position, turn in enumerate(turns):
        whole = searchable_text(turn)
        embedded = 0 if turn.call else EMBEDDED_PASSAGES.get(turn.origin, 0)
        for number, (start, end) in enumerate(spans(whole)):
            text = whole[start:end]
            mark = zlib.crc32(text.encode(errors="replace")) or 1 if number < embedded else 0
            yield position, start, end, text, mark
