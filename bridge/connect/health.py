"""How a connection stands: what was read, whether its hooks run, and whether its files are loaded.

``doctor`` and the Agents page both say this.
"""

import tomllib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from django.contrib.humanize.templatetags.humanize import naturaltime
from django.db.models import Max
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from bridge.connect import connections, hook_access, watcher
from bridge.connect.models import Connection
from bridge.connect.registration import hook_command, host_named
from bridge.targets.files.textfile import resolved, text_at
from bridge.targets.host_settings import json_text
from bridge.targets.models import Target
from bridge.targets.plan import PRESENT, State
from bridge.targets.status import short
from bridge.targets.types.hosts import Codex, Cursor, Host
from conversations.locations import history_of
from conversations.models import Conversation
from foundation.errors import SignoffError
from foundation.jobs import presence

MOST_NAMED = 5

_SECONDS_TO_EXIT = 30


@dataclass(frozen=True)
class Remark:
    text: str
    is_concern: bool = False


def remarks_on(connection: Connection) -> list[Remark]:
    host = host_named(connection.host)
    held = Conversation.objects.filter(person=connection.person_id, agent=connection.agent_id)
    times = held.aggregate(read=Max("updated_at"), begun=Max("started_at"))
    return [
        *_reading(connection, times["read"]),
        *_hooks(connection, host, times["begun"]),
        *_files(connection, host),
    ]


def _reading(connection: Connection, read_at: datetime | None) -> Iterator[Remark]:
    history, folder = history_of(connection.host), connection.history_folder
    if history is None or not folder:
        cause = _("Signoff can't read this host's history, so nothing is watched.")
        yield Remark(_("Its history is not watched") + "." if history else cause)
        return
    files, place = set(watcher.history_files(connection.host, Path(folder))), short(folder)
    if read_at:
        text = _("Watching %(folder)s. A conversation was last read %(when)s.")
        yield Remark(text % {"folder": place, "when": naturaltime(read_at)})
    else:
        text = _("Watching %s. No conversation has been read.") % place
        yield Remark(text if files else f"{text} {_('It holds no history.')}", True)
    if history.folder != Path(folder):
        text = _("Its history is now in %s. Connect again to read it there.")
        yield Remark(text % short(str(history.folder)), True)
    yield from _unread(connection)
    if not connection.agent.is_learning:
        text = _("This agent's learning loops are off. Switch them on on the Agents page.")
        yield Remark(text, True)


def _unread(connection: Connection) -> Iterator[Remark]:
    changed = watcher.changed_files(connection)
    if count := sum(not _was_only_closed(connection, path, known) for path, known, _now in changed):
        text = ngettext("%d file has unread turns.", "%d files have unread turns.", count) % count
        if connection.person.paused:
            yield Remark(f"{text} {_('Learning is paused.')}", True)
        elif presence.attended_queues():
            yield Remark(f"{text} {_('They are read within a minute.')}")
        else:
            cause = _("Nothing is running: its next conversation or `signoff serve` reads them.")
            yield Remark(f"{text} {cause}", True)
    troubled = connection.files.filter(has_problems=True)
    if first := troubled.first():
        count, problem = troubled.count(), first.problems[0]
        text = ngettext(
            "Something was left out of %(count)d file: %(path)s: %(reason)s",
            "Something was left out of %(count)d files, such as %(path)s: %(reason)s",
            count,
        )
        yield Remark(text % (problem | {"count": count}), True)


def _was_only_closed(connection: Connection, path: Path, lookup: str) -> bool:
    """A host folds its database's log into the file as it exits, just after its last turn was
    read. That is a change to the file, and no unread turn."""
    is_database = path.suffix in (".db", ".sqlite")
    if not (is_database and connection.read_at and connection.files.filter(lookup=lookup).exists()):
        return False
    with suppress(OSError):
        return path.stat().st_mtime - connection.read_at.timestamp() < _SECONDS_TO_EXIT
    return False


def _hooks(connection: Connection, host: type[Host], begun: datetime | None) -> Iterator[Remark]:
    again = _("Run `signoff connect %s` again.") % host.name
    try:
        is_behind = not connection.options or connections.is_out_of_date(connection)
    except SignoffError as error:
        yield Remark(str(error), True)
        return
    if is_behind:
        text = _("Its settings are not as this version of Signoff writes them.")
        yield Remark(f"{text} {again}", True)
    elif connection.token is None or connection.token.revoked_at:
        text = _("Its hooks' token is revoked")
        yield Remark(f"{text}. {again}", True)
    elif host is Cursor:
        yield Remark(_("Signoff has no hooks for this host."))
    elif host is Codex and not _codex_trusts(connection):
        yield Remark(connections.trust_note(), True)
    elif (fired := hook_access.last_fired(connection)) and not (begun and _is_later(begun, fired)):
        yield Remark(_("Its hooks last fired %s.") % naturaltime(fired))
    elif begun and _is_later(begun, fired or connection.created_at):
        text = _("Its hooks did not fire in its last conversation. Restart it, and see that its "
                 "settings allow hooks and plugins.")  # fmt: skip
        yield Remark(text, True)
    else:
        yield Remark(_("Its hooks have not fired yet."))


def _is_later(one: datetime, other: datetime) -> bool:
    """A conversation's first record may be written a little after its hook has run."""
    return (one - other).total_seconds() > 60


def _codex_trusts(connection: Connection) -> bool:
    """Codex records its trust by each hook's place in the file."""
    path = Codex.home() / "hooks.json"
    ours = hook_command(hook_access.hook_file_of(connection.person.identifier, connection.host))
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        states = tomllib.loads(text_at(path.with_name("config.toml")))["hooks"]["state"]
        trusted = {
            tuple(key.replace("_", "").split(":")[-3:-1])
            for key, state in states.items()
            if "trusted_hash" in state and state.get("enabled", True)
            if resolved(Path(key.rsplit(":", 3)[0])) == resolved(path)
        }
        return all(
            (event.lower(), str(index)) in trusted
            for event, groups in json_text.load(text_at(path))["hooks"].items()
            for index, group in enumerate(groups)
            if any(hook.get("command") == ours for hook in group["hooks"])
        )
    return False


def _files(connection: Connection, host: type[Host]) -> Iterator[Remark]:
    loaded, unloaded, left_out = set[str](), set[str](), 0
    for target in Target.objects.filter(person=connection.person_id, type=host.name):
        folder = Path(target.location) if target.project_id else None
        reached = {*map(resolved, (*host.loads(folder), *host.lists(folder)))}
        for row in target.deliveries.all():
            left_out += row.state in (State.BLOCKED, State.NO_ROOM)
            if row.state in PRESENT:
                path = Path(row.place)
                path = path.parents[1] if path.name == "SKILL.md" else path
                (loaded if resolved(path) in reached else unloaded).add(short(str(path)))
        if target.failures:
            yield Remark(target.error, True)
    if loaded:
        named = ", ".join([*sorted(loaded)[:MOST_NAMED], *["…"] * (len(loaded) > MOST_NAMED)])
        yield Remark(_("It loads %s.") % named)
    for place in sorted(unloaded):
        yield Remark(_("It does not load %s, which has approved items.") % place, True)
    if left_out:
        text = ngettext(
            "%d item is left out of its files. Its target says why.",
            "%d items are left out of its files. Their targets say why.",
            left_out,
        )
        yield Remark(text % left_out, True)
    elif not (loaded or unloaded):
        yield Remark(_("Nothing has been written to its files yet."))
