from datetime import UTC, datetime

import pytest
import time_machine

from features.dream.reports import report_json
from features.dream.runs import dream_now
from foundation.audit.actors import CLI


@pytest.fixture(autouse=True)
def clock():
    with time_machine.travel(datetime(2026, 3, 11, 12, tzinfo=UTC)) as traveller:
        yield traveller


@pytest.fixture
def dream(person, run_jobs):
    """Runs the waiting jobs and then the dream, and gives its report."""

    def dream():
        run_jobs()
        person.refresh_from_db()
        return report_json(dream_now(person=person, actor=CLI))

    return dream
