from typing import Annotated

import typer

from foundation.errors import SetupError
from signoff.cli import choices
from signoff.cli.base import command, note


@command("worker", batched=False)
def worker(
    queue: Annotated[
        list[choices.Queue] | None, typer.Option(help="Run only this queue. Default: all three.")
    ] = None,
    threads: Annotated[int, typer.Option(min=1, max=64, help="Jobs at once, per queue.")] = 2,
    beat: Annotated[bool, typer.Option(help="Keep the schedule too.")] = True,
) -> None:
    """Run the jobs on Celery workers, one for each queue, and the schedule on Celery beat."""
    from django.db import connection

    from foundation.jobs import presence
    from signoff import workers

    _check_redis()
    queues = list(dict.fromkeys(chosen.value for chosen in queue or choices.Queue))
    note(f"Starting workers for {', '.join(queues)}{', and beat' * beat}. Press Ctrl+C to stop.")
    connection.close()
    workers.supervise([*queues, *[workers.BEAT] * beat], threads)
    presence.leave(queues)


def _check_redis() -> None:
    import redis

    from foundation.jobs.conf import REDIS_URL

    if not REDIS_URL():
        raise SetupError(
            "Workers need Redis. Set SIGNOFF_REDIS_URL, for example to redis://localhost:6379/0. "
            "Without it, `signoff serve` runs the jobs itself."
        )
    try:
        if not REDIS_URL().startswith(("redis://", "rediss://")):
            raise ValueError
        redis.Redis.from_url(REDIS_URL(), socket_connect_timeout=3, socket_timeout=3).ping()
    except ValueError:
        raise SetupError("SIGNOFF_REDIS_URL must look like redis://host:6379/0.") from None
    except (redis.AuthenticationError, redis.ResponseError) as error:
        raise SetupError(
            f"Redis refused the connection: {error} Check SIGNOFF_REDIS_URL."
        ) from None
    except redis.RedisError as error:
        note(f"Warning: Redis can't be reached, so the workers will wait for it. {error}")
