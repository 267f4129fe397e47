"""The server's background threads: one for each queue where there is no Celery, and a clock."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from django.db import close_old_connections, connection

from foundation.jobs import presence, runner, schedules
from foundation.jobs.models import Job
from foundation.jobs.registry import WAKE
from foundation.people.directory import drop_erased_from_caches

logger = logging.getLogger(__name__)

# Jobs that another process enqueues are not announced here, so each thread also polls.
POLL_SECONDS = 0.5


@contextmanager
def running(queues: Sequence[str]) -> Iterator[None]:
    """With no queues, only erased people are cleared out of this process's memory."""
    stop = threading.Event()
    loops = [
        (partial(_work, queue), WAKE[queue], POLL_SECONDS, f"jobs-{queue}") for queue in queues
    ]
    loops.append((partial(_keep_time, queues), threading.Event(), presence.BEAT_SECONDS, "clock"))
    threads = [
        threading.Thread(target=_repeat, args=(step, wake, pause, stop), name=name, daemon=True)
        for step, wake, pause, name in loops
    ]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for _step, wake, _pause, _name in loops:
            wake.set()
        for thread in threads:
            thread.join(timeout=1)
        presence.leave(queues)


def _work(queue: str) -> bool:
    return runner.run_next(Job.objects.filter(queue=queue))


def _keep_time(queues: Sequence[str]) -> bool:
    drop_erased_from_caches()
    if queues:
        presence.beat(queues)
        schedules.tick()
    return False


def _repeat(
    step: Callable[[], bool], wake: threading.Event, pause: float, stop: threading.Event
) -> None:
    while not stop.is_set():
        wake.clear()
        try:
            busy = step()
        except Exception as error:
            # The database is away or full. The jobs are still in it, so wait and try again.
            logger.error("Background work is held up by %s.", type(error).__name__)
            connection.close()
            busy = False
        if not busy:
            if connection.vendor != "sqlite":
                close_old_connections()
            wake.wait(pause)
    connection.close()
