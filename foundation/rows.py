from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def the_one(rows: Iterable[T]) -> T | None:
    """For a look-up that is unique. ``first()`` would sort it, which takes longer to compile."""
    return next(iter(rows), None)
