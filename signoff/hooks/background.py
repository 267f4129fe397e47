"""``python -m signoff.hooks.background``: a server's work, for a hook that found no server."""

import json
import sys
import time
from datetime import timedelta
from pathlib import Path

from foundation.errors import SignoffError
from signoff.hooks import launcher
from signoff.startup import load_django, prepare

#: Jobs that wait for more of the same are waited for, and those for a later time are left.
SOON = timedelta(seconds=45)
#: After the last wish. A job that keeps putting itself off must not keep the process for ever.
LONGEST_WAIT = timedelta(minutes=2)
POLL_SECONDS = 0.25


def brief() -> None:
    from bridge.callers import authenticate_agent
    from bridge.connect.briefing import BriefingRequest, brief

    given = json.load(sys.stdin)
    # Matching a request loads a model, which a prompt should not wait for.
    request = BriefingRequest(**given["request"] | {"query": ""})
    print(brief(authenticate_agent(given["token"]), request, has_server=False).model_dump_json())


def place() -> None:
    from bridge.callers import authenticate_agent
    from bridge.connect.models import Connection
    from bridge.guards.delivery import write_for

    given = json.load(sys.stdin)
    connection = Connection.objects.get(token=authenticate_agent(given["token"]).key)
    write_for(connection, given["request"]["folder"])


def catch_up() -> None:
    """The lock is let go before the last look for a wish, so that none falls between two runs."""
    from bridge.connect.hook_access import hooks_folder

    folder, lock = hooks_folder(), open(0, "ab")  # noqa: SIM115
    while launcher.claim(lock):
        with lock:
            _work(launcher.wish_file(folder))
        if not launcher.wish_file(folder).exists():
            return
        lock = launcher.lock_file(folder).open("ab")


def _work(wish: Path) -> None:
    from django.db.models import Q
    from django.utils import timezone

    from bridge.connect.catch_up import request_everything
    from foundation.jobs import presence, schedules, threads
    from foundation.jobs.models import Job, JobState, Queue

    queues = sorted(set(Queue.values) - presence.attended_queues())
    ours = Job.objects.filter(queue__in=queues)
    with threads.running(queues):
        schedules.tick()
        until = timezone.now()
        while True:
            if wish.exists():
                wish.unlink()
                request_everything()
                until = timezone.now() + LONGEST_WAIT
            now = timezone.now()
            soon = Q(state=JobState.QUEUED, run_after__lte=max(now, min(now + SOON, until)))
            if not ours.filter(soon | Q(state=JobState.RUNNING)).exists():
                return
            time.sleep(POLL_SECONDS)


def main() -> None:
    try:
        load_django()
        prepare()
        {"brief": brief, "place": place, "catch-up": catch_up}[sys.argv[1]]()
    except SignoffError as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
