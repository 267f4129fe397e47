import logging

import pytest
from django.db import transaction

from foundation.encryption import keys
from tests.access.trying import Trier
from tests.access.world import World


@pytest.fixture(scope="module")
def trier(django_db_setup, django_db_blocker, tmp_path_factory):
    """The world is built once, in a transaction that outlasts each test's own."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch, django_db_blocker.unblock(), transaction.atomic():
        patch.setenv("HOME", str(home))
        patch.setenv("USERPROFILE", str(home))
        patch.setenv("SIGNOFF_METRICS_TOKEN", "for-the-scraper")
        # For assertions that are not made here, the test client copies each template's context.
        patch.setattr("django.test.client.store_rendered_templates", lambda *a, **k: None)
        patch.setattr(logging.getLogger("django.request"), "disabled", True)
        keys.installation_key.cache_clear()
        yield Trier(World(home))
        transaction.set_rollback(True)
