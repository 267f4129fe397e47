"""Per-person values held in a process's memory, where erasure can reach them."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")

_CACHES: list["PersonCache[Any]"] = []


class PersonCache(Generic[T]):
    """Keeps one value for each of the most recently used people."""

    def __init__(self, capacity: Callable[[], int]) -> None:
        self._capacity = capacity
        self._values: OrderedDict[str, T] = OrderedDict()
        self._lock = threading.Lock()
        _CACHES.append(self)

    def get(self, person_id: str) -> T | None:
        with self._lock:
            if person_id not in self._values:
                return None
            self._values.move_to_end(person_id)
            return self._values[person_id]

    def put(self, person_id: str, value: T) -> T:
        with self._lock:
            self._values[person_id] = value
            self._values.move_to_end(person_id)
            while len(self._values) > self._capacity():
                self._values.popitem(last=False)
        return value

    def drop(self, person_id: str) -> None:
        with self._lock:
            self._values.pop(person_id, None)

    def people(self) -> set[str]:
        with self._lock:
            return set(self._values)


def cached_people() -> set[str]:
    return {person_id for cache in _CACHES for person_id in cache.people()}


def drop(person_id: str) -> None:
    for cache in _CACHES:
        cache.drop(person_id)
