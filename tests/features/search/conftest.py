import pytest

from features.search.engine import search
from features.search.filters import Filters


@pytest.fixture
def by_meaning(monkeypatch):
    monkeypatch.setenv("SIGNOFF_SEARCH_BY_MEANING", "true")


@pytest.fixture
def find(person):
    """The source ids of the conversations that a query finds."""

    def find(query, person=person, **filters):
        found = search(person=person, query=query, filters=Filters(**filters))
        return [result["conversation"] for result in found.json()]

    return find
