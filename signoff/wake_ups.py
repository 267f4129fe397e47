"""With Redis, a committed job wakes a worker at once."""

import time
from functools import cache

from foundation.jobs.conf import REDIS_URL
from foundation.jobs.queue import announced

# After a failure no request waits on Redis for this long. Workers find the jobs by themselves.
QUIET_SECONDS = 10

_quiet_until = 0.0


@cache
def switch_on() -> None:
    announced.listen(_wake_a_worker)


def _wake_a_worker(queue: str) -> None:
    global _quiet_until
    if REDIS_URL() and time.monotonic() >= _quiet_until:
        from signoff.celery import wake

        if not wake(queue):
            _quiet_until = time.monotonic() + QUIET_SECONDS
