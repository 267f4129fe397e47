import os

import pytest

from foundation.text.embeddings import embed
from signoff.hooks import launcher
from tests.helpers import eventually
from tests.hosts.drivers import DRIVERS
from tests.hosts.model import Model


def named_hosts():
    """The other four take minutes, and run where HOSTS names them or is "all"."""
    named = os.environ.get("HOSTS", "claude-code codex")
    return list(DRIVERS) if named == "all" else named.split()


def pytest_generate_tests(metafunc):
    if "host_name" in metafunc.fixturenames:
        metafunc.parametrize("host_name", named_hosts())


@pytest.fixture
def host(installation, host_name):
    embed(["The hosts reach nothing but the fake, so the embedding model is fetched here."])
    with Model() as model:
        yield DRIVERS[host_name](installation, model)
        settle(installation)
        model.shutdown()


def settle(installation):
    """Wait until no catch-up is running or wanted."""
    folder = installation.data / "hooks"

    def is_idle():
        with launcher.lock_file(folder).open("ab") as lock:
            return launcher.claim(lock)

    if folder.exists():
        eventually(is_idle, 120)
