import pytest

from foundation.audit.actors import CLI
from foundation.encryption import caches, keys, master
from foundation.jobs.batches import batch
from foundation.people import directory
from foundation.people.agents import ensure_agent
from tests.helpers import store_conversation


@pytest.fixture(autouse=True)
def _own_key_and_ledger(tmp_path, monkeypatch):
    """These tests rotate and lose keys, so none shares its own."""
    monkeypatch.setenv("SIGNOFF_MASTER_KEY_FILE", str(tmp_path / "keys" / "master.key"))
    monkeypatch.setenv("SIGNOFF_LEDGER", str(tmp_path / "ledger"))


@pytest.fixture
def restart():
    """Drop all that this process remembers, as a new one would not know it."""

    def restart():
        master._known.cache_clear()
        keys.installation_key.cache_clear()
        for person_id in caches.cached_people():
            caches.drop(person_id)

    return restart


@pytest.fixture
def tell(db):
    """``tell("ana", "I live in Oslo.")`` stores a conversation, and learns from it."""

    def tell(name, *turns, **fields):
        agent = ensure_agent(name="helper", actor=CLI, learn=True)[0]
        with batch() as jobs:
            stored = store_conversation(turns, directory.ensure_person(name), agent, **fields)
            jobs.finish()
        return stored

    return tell
