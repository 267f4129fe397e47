"""The version of a person's index, and the copies of it that this process holds."""

import hashlib
from typing import Any

from django.db import connection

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


def next_version(person_id: str) -> int:
    """Call this inside a transaction that holds the person's lock."""
    version, _ = IndexVersion.objects.get_or_create(person_id=person_id)
    version.number += 1
    version.save(update_fields=["number"])
    return version.number


def current_versions(person_id: str) -> tuple[int, int] | None:
    """Of the person's segments and of their items. None once they are erased."""
    with connection.cursor() as cursor:
        cursor.execute(_VERSIONS, [person_id])
        row = cursor.fetchone()
    return (row[0] or 0, row[1]) if row else None


def model_tag() -> str:
    """Empty while searching by meaning is switched off."""
    return hashlib.sha256(MODEL().encode()).hexdigest()[:16] if conf.BY_MEANING() else ""
