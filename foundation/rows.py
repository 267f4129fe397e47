from typing import TypeVar

from django.db.models import Model, QuerySet

M = TypeVar("M", bound=Model)


def the_one(rows: QuerySet[M]) -> M | None:
    """For a look-up that is unique. ``first()`` would sort it, which adds a third to its cost."""
    return next(iter(rows), None)
