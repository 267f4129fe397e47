"""The Celery app. ``signoff worker`` runs it.

The jobs themselves stay in the database. A message says only "look at this queue", so Redis
holds nothing personal, and a lost message costs a few seconds: each worker sends its own again.
"""

import logging
import os
import ssl
import threading
import time
from typing import Any

from celery import Celery, bootsteps, signals
from django.db import DatabaseError, connection

from foundation.jobs import presence, runner, schedules
from foundation.jobs.conf import REDIS_URL
from foundation.jobs.models import Job, Queue

logger = logging.getLogger(__name__)

TICK_SECONDS = 5
# A task hands back its thread this often, so that a long backlog can't delay beat or a shutdown.
TURN_SECONDS = 5
REDIS_SECONDS = 2
# A worker that idles for this many beats while messages wait for it has stopped listening.
DEAF_BEATS = 5

# Celery lets these override its configuration, and a developer's shell may hold another project's.
for variable in [name for name in os.environ if name.startswith("CELERY_")]:
    del os.environ[variable]

app = Celery("signoff", broker=REDIS_URL(), fixups=[])
app.conf.update(
    accept_content=["json"],
    beat_scheduler="celery.beat:Scheduler",
    beat_schedule={"tick": {"task": "signoff.tick", "schedule": TICK_SECONDS}},
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    broker_transport_options={
        "global_keyprefix": "signoff:",
        "socket_connect_timeout": REDIS_SECONDS,
        "socket_timeout": 5 * REDIS_SECONDS,
        "socket_keepalive": True,
    },
    task_default_queue=Queue.DEFAULT.value,
    task_ignore_result=True,
    worker_cancel_long_running_tasks_on_connection_loss=True,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
)
if REDIS_URL().startswith("rediss://") and "ssl_cert_reqs" not in REDIS_URL():
    # Left to itself, Celery accepts any certificate.
    app.conf.broker_use_ssl = {"ssl_cert_reqs": ssl.CERT_REQUIRED}


@app.task(name="signoff.work")
def work(queue: str) -> None:
    until = time.monotonic() + TURN_SECONDS
    try:
        while runner.run_next(Job.objects.filter(queue=queue)):
            if time.monotonic() > until:
                wake(queue)
                break
    except DatabaseError as error:
        logger.error("Background work is held up by %s.", type(error).__name__)
    finally:
        connection.close()


@app.task(name="signoff.tick")
def tick() -> None:
    try:
        schedules.tick()
    except DatabaseError as error:
        logger.error("The schedule is held up by %s.", type(error).__name__)
    finally:
        connection.close()


def wake(queue: str) -> bool:
    """Tell a worker to look at the queue. False, and soon, if Redis can't be reached."""
    try:
        with app.connection_for_write() as redis:
            redis.ensure_connection(max_retries=0)
            app.send_task(work.name, [str(queue)], queue=str(queue), connection=redis, retry=False)
    # The transport passes on errors of redis, kombu, ssl and sockets alike.
    except Exception as error:
        logger.debug("Redis can't be reached: %s", type(error).__name__)
        return False
    return True


def has_messages(queue: str) -> bool:
    try:
        with app.connection_for_write() as redis:
            redis.ensure_connection(max_retries=0)
            channel: Any = redis.default_channel
            return bool(channel.queue_declare(queue).message_count)
    # Redis is away, which the worker notices by itself.
    except Exception:
        return False


class Hearing:
    """After Redis restarts, Celery can reconnect and yet never take a message again."""

    def __init__(self) -> None:
        self._running: set[str] = set()
        self._missed = 0

    def began(self, task_id: str, **details: Any) -> None:
        self._running.add(task_id)
        self._missed = 0

    def ended(self, task_id: str, **details: Any) -> None:
        self._running.discard(task_id)

    def is_lost(self, queues: list[str]) -> bool:
        """Ask once in each beat."""
        is_ignoring = not self._running and any(map(has_messages, queues))
        self._missed = self._missed + 1 if is_ignoring else 0
        return self._missed >= DEAF_BEATS


_hearing = Hearing()
signals.task_prerun.connect(_hearing.began)
signals.task_postrun.connect(_hearing.ended)


class Attendance(bootsteps.StartStopStep):
    """Runs while the worker is connected to Redis, and only then claims to attend its queues.

    Otherwise a command would wait for a worker that can hear nothing.
    """

    requires = ("celery.worker.consumer.tasks:Tasks",)
    _stopped = threading.Event()

    def start(self, parent: Any) -> None:
        self._stopped = threading.Event()
        queues = [queue.name for queue in parent.task_consumer.queues]
        threading.Thread(target=_attend, args=(queues, self._stopped), daemon=True).start()

    def stop(self, parent: Any) -> None:
        self._stopped.set()

    shutdown = stop


def _attend(queues: list[str], stopped: threading.Event) -> None:
    while not stopped.is_set():
        if _hearing.is_lost(queues):
            logger.error("This worker no longer hears Redis. It ends, to be started again.")
            os._exit(1)
        try:
            # Jobs whose message was lost, and those whose time has come, have none on its way.
            due = [q for q in queues if runner.due(Job.objects.filter(queue=q)).exists()]
            if all(map(wake, due)):
                presence.beat(queues)
        except DatabaseError as error:
            logger.error("Background work is held up by %s.", type(error).__name__)
        finally:
            connection.close()
        stopped.wait(presence.BEAT_SECONDS)


def _one_line(record: logging.LogRecord) -> bool:
    """While Redis is away, Celery logs several tracebacks every few seconds."""
    record.msg, record.args, record.exc_info = record.getMessage().partition("\n")[0], (), None
    return True


for name in ("celery.beat", "celery.worker.consumer.consumer"):
    logging.getLogger(name).addFilter(_one_line)

app.steps["consumer"].add(Attendance)
