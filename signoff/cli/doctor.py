from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING

import typer

from signoff.cli.base import AsJson, command, show

if TYPE_CHECKING:
    from features.operations.health import Finding


@command("doctor", prepared=False)
def doctor(as_json: AsJson = False) -> None:
    """Check the installation, and say what to do about each problem. Exits 1 if one is serious."""
    from features.operations import health

    basics: dict[str, health.Check] = {
        "settings": health.environment,
        "data folder": health.disk,
        "database": health.database,
        "master key": _master_key,
    }
    rest: dict[str, health.Check] = {
        "rotation": health.rotation_state,
        "redis": health.redis,
        "workers": health.runners,
        "jobs": health.jobs,
        "targets": _targets,
        "erasures": health.erasures,
        "audit log": health.audit,
        "backups": health.backup,
        "embedding model": health.embedding_model,
        "llm": health.llm,
    }
    findings: list[health.Finding] = []
    # Each group means nothing unless those before it hold.
    for group in (*({name: check} for name, check in basics.items()), rest):
        findings += health.examine(group)
        if failed := any(finding.level is health.Level.FAILED for finding in findings):
            break
    if rest.keys() <= {finding.check for finding in findings}:
        findings += _hosts()
    lines = [f"{found.level:8} {found.check:16} {found.detail}" for found in findings]
    show({"ok": not failed, "checks": list(map(asdict, findings))}, "\n".join(lines), as_json)
    if failed:
        raise typer.Exit(1)


def _master_key() -> str:
    from foundation.encryption import master
    from signoff import startup

    startup.migrate()
    return f"The key in {master.source()} opens the database."


def _targets() -> str:
    from bridge.targets.models import Target
    from features.operations.health import ConcernError

    if failing := Target.objects.filter(failures__gt=0).count():
        raise ConcernError(
            f"{failing} can't be written to. The Agents page gives each one's cause."
        )
    return f"None of {Target.objects.count()} is failing."


def _hosts() -> Iterator["Finding"]:
    from bridge.connect.health import remarks_on
    from bridge.connect.models import Connection
    from bridge.connect.registration import hosts
    from features.operations.health import Finding, Level

    for host in hosts():
        connections = Connection.objects.filter(host=host.name).select_related("person", "agent")
        for remark in (each for connection in connections for each in remarks_on(connection)):
            level = Level.WARNING if remark.is_concern else Level.OK
            yield Finding(host.name, level, remark.text)
        if not connections and host.home().is_dir():
            detail = f"Not connected, so nothing is read. `signoff connect {host.name}` does that."
            yield Finding(host.name, Level.OK, detail)
