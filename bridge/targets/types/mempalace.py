"""A MemPalace palace, through its MCP server: one drawer for each item, in a room of its own."""

import json
import os
import shutil
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from bridge.targets.conf import MEMPALACE_COMMAND, MEMPALACE_TIMEOUT
from bridge.targets.files.bullets import digest, tag_of
from bridge.targets.plan import (
    PROSE,
    DeliveryError,
    Earlier,
    Entry,
    Outcome,
    State,
    Step,
    Topic,
)
from bridge.targets.types.base import Destination, absolute
from foundation.errors import InvalidError

if TYPE_CHECKING:
    from mcp import Client

WING = "signoff"
_PAGE = 100
_ANOTHER_WRITER = -32001


class MemPalace(Destination):
    name = "mempalace"
    label = "MemPalace"
    takes_as_location = "the path of a palace"
    accepts = frozenset({"digests", "command"})
    out_of_reach = gettext_noop(
        "MemPalace keeps the text of deleted drawers in its chroma.sqlite3. "
        "Only rebuilding the palace removes that."
    )

    def prepare(self) -> None:
        path = absolute(self.location)
        if os.path.isfile(path):  # noqa: PTH113
            raise InvalidError(_("%s is a file. Give the folder of the palace.") % path)
        command = self.options.get("command") or MEMPALACE_COMMAND()
        program = shutil.which(command)
        if program is None:
            raise InvalidError(
                _(
                    "The program %(command)s was not found. Install mempalace, or set "
                    "%(setting)s to the path of its mempalace-mcp."
                )
                % {"command": command, "setting": MEMPALACE_COMMAND.variable}
            )
        self.location, self.options["command"] = str(path), str(absolute(program))

    def takes(self, entry: Entry) -> bool:
        if entry.topic is Topic.DIGESTS:
            return bool(self.options.get("digests"))
        return entry.topic in PROSE

    def plan(self, entries: Sequence[Entry], earlier: Mapping[str, Earlier]) -> list[Step]:
        theirs = {e.item for e in entries if e.came_from(Path(self.location))}
        wanted = {entry.item: entry.text for entry in entries if entry.item not in theirs}
        there = {
            item: last.text if last.state is State.DELIVERED else ""
            for item, last in earlier.items()
            if last.state not in (State.WITHDRAWN, State.AT_SOURCE)
        }
        outcomes = {
            entry.item: Outcome(State.AT_SOURCE if entry.item in theirs else State.DELIVERED)
            for entry in entries
        }
        before, after = ("\n".join(texts[i] for i in sorted(texts)) for texts in (there, wanted))
        write = partial(self._hold, wanted) if wanted != there else None
        return [Step(self.location, outcomes, {}, before, after, write)]

    def purge(self, places: Mapping[str, str]) -> None:
        if not places:
            return
        if not Path(self.location).is_dir():
            raise DeliveryError(_("The palace %s can't be reached. Bring it back.") % self.location)
        self._hold({})

    def _hold(self, wanted: Mapping[str, str]) -> None:
        import anyio
        from mcp import MCPError

        try:
            anyio.run(self._reconcile, wanted)
        except Exception as error:
            cause: BaseException = error
            while isinstance(cause, BaseExceptionGroup):
                cause = cause.exceptions[0]
            if isinstance(cause, DeliveryError):
                raise cause from None
            if isinstance(cause, MCPError) and cause.code == _ANOTHER_WRITER:
                problem = _(
                    "The palace %(palace)s is open in another program, and takes one writer at a "
                    "time. Close it, then retry."
                )
            else:
                problem = _(
                    "The palace %(palace)s did not answer (%(cause)s). Check that %(command)s "
                    "runs, then retry."
                )
            values = {"palace": self.location, "cause": cause, "command": self.options["command"]}
            raise DeliveryError(problem % values) from error

    async def _reconcile(self, wanted: Mapping[str, str]) -> None:
        """The palace itself is asked what it holds, so a run that was cut short leaves no stray."""
        from mcp import Client, StdioServerParameters
        from mcp.client.stdio import stdio_client

        environment = {k: v for k, v in os.environ.items() if not k.startswith("SIGNOFF_")}
        server = StdioServerParameters(
            command=self.options["command"],
            args=["--palace", self.location],
            env={"ANONYMIZED_TELEMETRY": "False", **environment},
        )
        room = {"wing": WING, "room": tag_of(self.id)}
        missing = {f"signoff-{digest(item + text, 24)}": text for item, text in wanted.items()}
        with Path(os.devnull).open("w") as silence:
            async with Client(
                stdio_client(server, silence),
                mode="legacy",
                read_timeout_seconds=MEMPALACE_TIMEOUT(),
            ) as client:
                for drawer in await self._drawers(client, room):
                    about = drawer.get("metadata", {})
                    stale = missing.pop(about.get("source_file"), None) is None
                    if stale and about.get("added_by") == WING:
                        await _call(client, "delete_drawer", drawer_id=drawer["drawer_id"])
                for source, text in missing.items():
                    await _call(
                        client,
                        "add_drawer",
                        content=text,
                        source_file=source,
                        added_by=WING,
                        **room,
                    )

    async def _drawers(self, client: "Client", room: dict[str, str]) -> list[dict[str, Any]]:
        drawers: list[dict[str, Any]] = []
        try:
            while True:
                page = await _call(client, "list_drawers", limit=_PAGE, offset=len(drawers), **room)
                drawers += page["drawers"]
                if len(page["drawers"]) < _PAGE:
                    return drawers
        except DeliveryError:
            # Listing fails in a palace that has never been written to.
            if any(Path(self.location).glob("*.sqlite3")):
                raise
            return []


async def _call(client: "Client", tool: str, **arguments: object) -> dict[str, Any]:
    result = await client.call_tool(f"mempalace_{tool}", arguments)
    answer: dict[str, Any] = json.loads(getattr(result.content[0], "text", "{}"))
    if result.is_error or answer.get("error"):
        raise DeliveryError(
            _("MemPalace refused %(tool)s: %(cause)s. Check the palace.")
            % {"tool": tool, "cause": answer.get("error")}
        )
    return answer
