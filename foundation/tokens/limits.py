"""Rate limits: a count for each token and minute, shared through Redis where there is one."""

import threading
import time
from collections import Counter
from functools import cache
from typing import TYPE_CHECKING

from django.utils.translation import gettext as _

from foundation.conf import Setting
from foundation.errors import SignoffError
from foundation.jobs.conf import REDIS_URL

if TYPE_CHECKING:
    from redis import Redis

_REDIS_SECONDS = 0.25


class TooManyError(SignoffError):
    http_status = 429

    def __init__(self, limit: Setting[int], wait: int) -> None:
        super().__init__(
            _("That is over the limit of %(most)d a minute (%(name)s). Try again in %(wait)d s.")
            % {"most": limit(), "name": limit.variable, "wait": wait}
        )
        self.wait = wait


class _Minute:
    """This process's own counts. They stand in for Redis for the rest of a minute it fails in."""

    def __init__(self, number: int) -> None:
        self.number = number
        self.counts: Counter[str] = Counter()
        self.redis_failed = False


_lock = threading.Lock()
_minute = _Minute(0)


def spend(limit: Setting[int], holder: str) -> None:
    """Count one use, and raise ``TooManyError`` if it is over the limit."""
    global _minute
    if not (most := limit()):
        return
    number, second = divmod(int(time.time()), 60)
    key = f"{limit.name}:{holder}"
    with _lock:
        minute = _minute = _minute if _minute.number == number else _Minute(number)
        minute.counts[key] += 1
        count = minute.counts[key]
    if count > most or _shared_count(minute, key) > most:
        raise TooManyError(limit, 60 - second)


def _shared_count(minute: _Minute, key: str) -> int:
    if minute.redis_failed or not REDIS_URL():
        return 0
    from redis import RedisError

    name = f"signoff:rate:{minute.number}:{key}"
    try:
        with _redis(REDIS_URL()).pipeline(transaction=False) as pipeline:
            pipeline.incr(name)
            pipeline.expire(name, 120)
            return int(pipeline.execute()[0])
    except (RedisError, AttributeError):
        # As Redis dies, its client can lose a connection's buffer in the middle of a read.
        minute.redis_failed = True
        return 0


@cache
def _redis(url: str) -> "Redis":
    from redis import Redis

    return Redis.from_url(
        url, socket_timeout=_REDIS_SECONDS, socket_connect_timeout=_REDIS_SECONDS, retry=None
    )
