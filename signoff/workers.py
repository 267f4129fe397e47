"""The processes of ``signoff worker``: a Celery worker for each queue, and beat.

Each is a fresh interpreter, not a fork: database pools and the embedding model don't survive
forking, and Windows can't fork. So nothing here may import Django's models at the top.
"""

import logging
import multiprocessing
import os
import signal
import socket
import threading
import time
from collections.abc import Sequence
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

from signoff.startup import load_django

logger = logging.getLogger(__name__)

BEAT = "beat"
RESTART_SECONDS = 2
STOP_SECONDS = 10


def supervise(roles: Sequence[str], threads: int) -> None:
    """Keep a process for each role, a queue's name or ``BEAT``, until interrupted."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    running: dict[str, BaseProcess] = {}
    try:
        while True:
            for role in roles:
                if role not in running:
                    running[role] = _start(role, threads)
            wait([process.sentinel for process in running.values()])
            time.sleep(RESTART_SECONDS)
            for role in [role for role, process in running.items() if not process.is_alive()]:
                status = running.pop(role).exitcode
                logger.error("The %s process ended with status %s. Restarting it.", role, status)
    except KeyboardInterrupt:
        pass
    finally:
        _stop(list(running.values()))


def _start(role: str, threads: int) -> BaseProcess:
    process = multiprocessing.get_context("spawn").Process(target=_run, args=(role, threads))
    process.start()
    return process


def _stop(processes: list[BaseProcess]) -> None:
    """A job that is cut short is run again once its lease has run out."""
    deadline = time.monotonic() + STOP_SECONDS
    for process in processes:
        process.terminate()
    for process in processes:
        process.join(max(0, deadline - time.monotonic()))
        process.kill()


def _run(role: str, threads: int) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    load_django()

    from foundation.jobs.threads import running
    from signoff.celery import app

    if role == BEAT:
        app.Beat(quiet=True, loglevel="WARNING").run()
        return
    with running([]):
        app.Worker(
            hostname=f"{role}.{os.getpid()}@{socket.gethostname()}",
            queues=[role],
            pool_cls="threads",
            concurrency=threads,
            loglevel="WARNING",
            quiet=True,
            without_gossip=True,
            without_heartbeat=True,
            without_mingle=True,
        ).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
