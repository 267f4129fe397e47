"""What a web process does before its first request and after its last, under any ASGI server."""

import asyncio
import multiprocessing
import signal
import threading
from contextlib import ExitStack
from typing import Any

from django.db import connection

from foundation.errors import SignoffError
from signoff.startup import prepare


async def lifespan(receive: Any, send: Any) -> None:
    await receive()
    with ExitStack() as stack:
        try:
            # Django refuses to query from the event loop.
            await asyncio.to_thread(_start, stack)
        except SignoffError as error:
            await send({"type": "lifespan.startup.failed", "message": f"Error: {error}"})
            return
        await send({"type": "lifespan.startup.complete"})
        await receive()
        await asyncio.to_thread(_stop, stack)
    await send({"type": "lifespan.shutdown.complete"})


def _start(stack: ExitStack) -> None:
    from foundation.jobs import threads
    from foundation.jobs.conf import REDIS_URL
    from foundation.jobs.models import Queue

    try:
        prepare()
    finally:
        connection.close()
    stack.enter_context(threads.running([] if REDIS_URL() else Queue.values))
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _stop(stack: ExitStack) -> None:
    stack.close()
    connection.close()


def _end_with_parent() -> None:
    """If ``serve --workers`` is killed, its processes must not go on holding the port."""
    if parent := multiprocessing.parent_process():
        parent.join()
        signal.raise_signal(signal.SIGTERM)
