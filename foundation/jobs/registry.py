"""What those who ask for jobs and those who run them both know."""

import threading
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING

from foundation.hooks import Hook
from foundation.jobs.models import Queue

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

Work = Callable[..., str | None]

DECLARED: dict[str, "Declared"] = {}

current_batch: ContextVar[str] = ContextVar("current_batch", default="")

# Set when a queue has work, for this process's own threads.
WAKE = {queue: threading.Event() for queue in Queue.values}


@dataclass(frozen=True)
class Declared:
    name: str
    label: "StrOrPromise"
    queue: str
    attempts: int
    work: Work


class NotYetError(Exception):
    """Raised by a handler that can't work now. The job waits, and shows the reason meanwhile."""

    def __init__(self, reason: str, wait: timedelta) -> None:
        super().__init__(reason)
        self.wait = wait


@Hook
def announced(queue: str) -> None:
    """A job on this queue is committed and due. Only a hint: runners also look by themselves."""


def announce(queue: str) -> None:
    WAKE[queue].set()
    announced(queue)
