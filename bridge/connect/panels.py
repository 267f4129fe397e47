"""The offer of the histories found on this computer. Files are counted, and none is opened."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.http import HttpRequest

from bridge.connect.models import Connection
from bridge.connect.registration import hosts
from bridge.connect.watcher import history_files
from bridge.targets.status import short
from bridge.targets.types.hosts import Host
from conversations.locations import history_of
from foundation.accounts.access import Viewer
from foundation.web.panels import panel


@dataclass(frozen=True)
class Found:
    name: str
    label: str
    folder: str
    files: int
    connected: bool


def files_of(host: type[Host]) -> list[Path]:
    history = history_of(host.name)
    return sorted(set(history_files(host.name, history.folder))) if history else []


@panel("welcome", "connect/found.html", order=10)
@panel("import", "connect/found.html", order=10)
def histories_found(request: HttpRequest, viewer: Viewer, subject: object) -> dict[str, Any] | None:
    if not viewer.is_admin:
        return None
    connected = Connection.objects.filter(person=viewer.person).values_list("host", flat=True)
    return {
        "found": [
            Found(
                host.name, str(host.label), short(str(host.home())), count, host.name in connected
            )
            for host in hosts()
            if (count := len(files_of(host)))
        ]
    }
