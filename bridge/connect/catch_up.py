"""All that a running server would have noticed by now."""

import time

from bridge.connect.hook_access import state_folder_of
from bridge.connect.models import Connection
from bridge.connect.watcher import read_soon, watch
from bridge.own_memories.watcher import watch_all
from bridge.targets.jobs import check

_MEMOS_KEPT_SECONDS = 7 * 86_400


def request_everything() -> None:
    check.enqueue(None)
    watch.enqueue(None)
    watch_all.enqueue(None)
    for connection in Connection.objects.select_related("person", "agent"):
        person, agent, state = connection.person, connection.agent, state_folder_of(connection)
        read_soon(person=person, agent=agent)
        for note in state.glob("ended-*"):
            ended = bytes.fromhex(note.name.removeprefix("ended-")).decode(errors="replace")
            read_soon(person=person, agent=agent, ended=ended)
            note.unlink(missing_ok=True)
        for memo in state.glob("told-*"):
            if memo.stat().st_mtime < time.time() - _MEMOS_KEPT_SECONDS:
                memo.unlink(missing_ok=True)
