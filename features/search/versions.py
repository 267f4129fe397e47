"""The version of a person's index, and the copies of it that this process holds."""

import hashlib
from typing import Any

from django.db import connection
from django.db.models import F, Subquery

from features.search import conf
from features.search.models import IndexVersion
from foundation.encryption.caches import PersonCache
from foundation.people.models import Person
from foundation.text.embeddings import MODEL

# Of ``index_cache.Loaded``, which is too heavy to import for those who only drop an entry.
LOADED: PersonCache[Any] = PersonCache(conf.CACHED_PEOPLE)

# Every search asks this, and the ORM would take longer to write it than the database to answer.
_VERSIONS = f"""
    SELECT own.number, person.version FROM {Person._meta.db_table} person
    LEFT JOIN {IndexVersion._meta.db_table} own ON own.person_id = person.id WHERE person.id = %s
"""


def next_version(person_id: str) -> Subquery:
    """Call this inside a transaction that holds the person's lock. It stands for the new number."""
    own = IndexVersion.objects.filter(person=person_id)
    if not own.update(number=F("number") + 1):
        IndexVersion.objects.create(person_id=person_id, number=1)
    return Subquery(own.values("number"))


def current_versions(person_id: str) -> tuple[int, int] | None:
    """Of the person's segments and of their items. None once they are erased."""
    with connection.cursor() as cursor:
        cursor.execute(_VERSIONS, [person_id])
        row = cursor.fetchone()
    return (row[0] or 0, row[1]) if row else None


def model_tag() -> str:
    """Empty while searching by meaning is switched off."""
    return hashlib.sha256(MODEL().encode()).hexdigest()[:16] if conf.BY_MEANING() else ""
