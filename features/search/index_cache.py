"""Bringing this process's copy of a person's index up to date with their sealed segments."""

import time
from dataclasses import dataclass, field, replace
from itertools import groupby

from django.db.models import Max
from django.utils import timezone

from conversations.store import in_batches
from conversations.transcript import Origin, Turn
from features.search import conf, vectors
from features.search.index import Entry, Index
from features.search.models import Segment
from features.search.notes import Note, notes_of
from features.search.segments import Keywords, Vectors, texts_to_embed
from features.search.versions import LOADED, current_versions, model_tag
from foundation.people.models import Person
from foundation.text.embeddings import EmbeddingUnavailableError, embed


@dataclass
class Loaded:
    """The index's keys are those of ``segments`` and of ``notes``."""

    model: str
    versions: tuple[int, int] = (-1, -1)
    index: Index[str] = field(default_factory=Index.empty)
    # Each conversation's id, and the latest version of its segments.
    segments: dict[str, int] = field(default_factory=dict)
    notes: dict[str, Note] = field(default_factory=dict)
    waiting: int = 0
    used_at: float = 0


def load(person: Person) -> Loaded:
    """One small query while nothing has changed, and otherwise only what has."""
    versions, model = current_versions(person.pk), model_tag()
    loaded: Loaded | None = LOADED.get(person.pk)
    if versions is None:
        LOADED.drop(person.pk)
        return Loaded(model)
    if loaded is None or loaded.model != model:
        loaded = Loaded(model)
    if loaded.versions != versions:
        if loaded.versions[0] != versions[0]:
            loaded = _with_segments(loaded, person)
        loaded = LOADED.put(person.pk, replace(_with_notes(loaded, person), versions=versions))
        _make_room(keep=person.pk)
    loaded.used_at = time.monotonic()
    return loaded


def _with_segments(loaded: Loaded, person: Person) -> Loaded:
    stored = Segment.objects.filter(person=person)
    versions = dict(stored.values_list("conversation_id").annotate(Max("version")))
    changed = [key for key, version in versions.items() if loaded.segments.get(key) != version]
    entries = [
        _joined(key, list(segments), loaded.model)
        for keys in in_batches(changed)
        for key, segments in groupby(
            stored.filter(conversation__in=keys).order_by("conversation"),
            lambda segment: segment.conversation_id,
        )
    ]
    gone = loaded.segments.keys() - versions.keys()
    if waiting := vectors.waiting().filter(person=person).count():
        vectors.resume(person.pk)
    index = loaded.index.without(gone.union(changed)).plus(entries)
    return replace(loaded, index=index, segments=versions, waiting=waiting)


def _joined(key: str, segments: list[Segment], model: str) -> Entry[str]:
    keywords = Keywords.joined({one.start: Keywords.read(one.keywords) for one in segments})
    embedded = [Vectors.read(one.vectors) for one in segments if one.model == model != ""]
    return Entry(key, keywords, Vectors.joined(embedded))


def _with_notes(loaded: Loaded, person: Person) -> Loaded:
    notes = notes_of(person)
    new = [_entry(key, note, loaded) for key, note in notes.items() if key not in loaded.notes]
    index = loaded.index.without(loaded.notes.keys() - notes.keys()).plus(new)
    return replace(loaded, index=index, notes=notes)


def _entry(key: str, note: Note, loaded: Loaded) -> Entry[str]:
    turns = [Turn("", Origin.TYPED, note.text)]
    entry = Entry(key, Keywords.of(turns, note.at or timezone.now()))
    if not loaded.model:
        return entry
    texts = texts_to_embed(turns)
    try:
        rows = embed(list(texts.values()))
    except EmbeddingUnavailableError:
        return entry
    return replace(entry, vectors=Vectors.of(dict(zip(texts, rows, strict=True))))


def _make_room(keep: str) -> None:
    held = [(loaded, key) for key in LOADED.people() if (loaded := LOADED.get(key))]
    room = conf.CACHE_MB() * 2**20 - sum(loaded.index.nbytes for loaded, _ in held)
    for loaded, key in sorted(held, key=lambda pair: (pair[1] == keep, pair[0].used_at)):
        if room < 0 and key != keep:
            room += loaded.index.nbytes
            LOADED.drop(key)
        else:
            # Looking at them all has shuffled the cache's own order of use.
            LOADED.get(key)
