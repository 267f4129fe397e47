"""What a host's hook tells a conversation: each approved item once, and then only what changes.

An item that is in a file which the host has loaded is not told at all.
"""

from collections.abc import Collection, Iterable
from datetime import timedelta
from pathlib import Path
from typing import Literal

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext
from pydantic import BaseModel, Field

from bridge.callers import AgentCaller
from bridge.connect.models import Connection, Told
from bridge.connect.registration import host_named
from bridge.context import conf, usage_log
from bridge.context.always import always_entries
from bridge.context.block import CLOSING, OPENING, Block, Entry, Section, bullet
from bridge.context.composer import LONGEST_QUERY, Request, serve
from bridge.targets.entries import entry_of
from bridge.targets.files import hermes_scan
from bridge.targets.files.bullets import ITEM_MARKER, tag_of
from bridge.targets.files.skillfolders import tags_in
from bridge.targets.files.textfile import text_at
from bridge.targets.models import Delivery
from bridge.targets.plan import State
from bridge.targets.types.hosts import GeminiCli, Hermes, Host, OpenCode
from bridge.targets.types.openclaw import OpenClaw
from features.memory_audit.origins import files_holding, written_by
from foundation.address import base_url
from foundation.errors import ForbiddenError
from foundation.hooks import Hook
from foundation.jobs import schedules
from foundation.jobs.models import Job
from foundation.jobs.queue import job
from foundation.people.models import Person
from learning.review import inbox
from learning.review.drafts import Source
from learning.review.models import Item, Revision

_KEPT = timedelta(days=30)
# These put their system prompt together anew for each turn, and keep nothing that a hook said.
_ANEW_EACH_TURN = (OpenCode, OpenClaw)
_WITHDRAWN = "\n## No longer approved: stop following these\n"
_UNNAMED = (
    "- Other things that you were given. Call get_context, and follow only what it returns.\n"
)


class BriefingRequest(BaseModel):
    conversation: str = Field("", max_length=256)
    folder: str = Field("", max_length=4096, description="Where the agent is working.")
    query: str = Field("", max_length=LONGEST_QUERY)
    moment: Literal["start", "resume", "prompt"] = "start"
    missed: bool = Field(False, description="The last answer did not arrive.")
    attended: bool = Field(False, description="Whether a person would see a notice.")


class Briefing(BaseModel):
    text: str = Field(description="For the model. Empty if it has been told everything.")
    whole: bool = Field(description="The text replaces the last one, and is not added to it.")
    notice: str = Field(description="For the person, at most once a day.")


@Hook
def starting(connection: Connection, folder: Path) -> None:
    """A conversation of this connection's host begins, or is resumed, in this folder."""


def brief(caller: AgentCaller, asked: BriefingRequest, *, has_server: bool = True) -> Briefing:
    connection = Connection.objects.filter(token=caller.key).first()
    if connection is None or (person := caller.known) is None:
        raise ForbiddenError(_("This is for the hooks that `signoff connect` installs."))
    host = host_named(connection.host)
    folder = Path(asked.folder) if Path(asked.folder).is_absolute() else None
    if folder and asked.moment != "prompt":
        starting(connection, folder)
    request = Request(
        person=person,
        agent=caller.agent,
        project_id=caller.scope(person, asked.folder).project_id,
        query=asked.query,
        conversation=asked.conversation,
    )
    # Serving also records which items fit the request, by which their outcomes are judged.
    fitting = serve(request, caller.actor).block.entries if asked.query else ()
    whole = host in _ANEW_EACH_TURN
    told = _told(person, host, asked)
    standing = always_entries(person, request.scope)
    if asked.missed:
        told.items = dict(told.earlier)
    if told._state.adding or (asked.moment == "resume" and host is not Hermes):
        held = _in_files(person, host, folder, standing)
        told.items |= {key: e.revision for key, e in standing.items() if tag_of(key) in held}
    told.earlier = dict(told.items)
    block, withdrawn = _news(told, standing, fitting, host)

    def record() -> None:
        usage_log.note_servings(person, caller.actor, block.entries)
        if asked.conversation and not whole:
            Told.objects.filter(pk=told.pk).delete()
            told.at = timezone.now()
            told.save(force_insert=True)

    if told._state.adding or asked.moment != "prompt" or block.text or withdrawn:
        usage_log.in_passing(record)
    text = (block.text or OPENING + CLOSING).removesuffix(CLOSING) + withdrawn + CLOSING
    notice = _notice(person, has_server) if asked.attended and asked.moment != "prompt" else ""
    return Briefing(text=text if block.text or withdrawn else "", whole=whole, notice=notice)


def _told(person: Person, host: type[Host], asked: BriefingRequest) -> Told:
    pk = usage_log.topic_id(person, "told", host.name, asked.conversation)
    # Gemini CLI does not save what a hook said, so a conversation that is resumed has lost it.
    goes_on = asked.moment == "prompt" or (asked.moment == "resume" and host is not GeminiCli)
    earlier = Told.objects.filter(pk=pk).first() if goes_on else None
    return earlier or Told(pk=pk, person=person)


def _in_files(
    person: Person, host: type[Host], folder: Path | None, items: Collection[str]
) -> set[str]:
    """The tags of the items that the host loads, or that were deleted from its files by hand."""
    paths, sources = host.loads(folder), files_holding(items)
    tags = {marker["tag"] for path in paths for marker in ITEM_MARKER.finditer(text_at(path))}
    audited = Item.objects.filter(Q(pk__in=sources) | Q(source=Source.MEMORY), person=person)
    for item in audited.served():
        entry = item.approved and entry_of(item, item.approved, sources.get(item.pk, ()))
        if entry and any(map(entry.came_from, paths)):
            tags.add(tag_of(item.pk))
    deleted = Delivery.objects.filter(person=person, target__type=host.name, state=State.DELETED)
    tags.update(map(tag_of, deleted.values_list("item_ref", flat=True)))
    tags.update(map(tag_of, written_by(host.name, person.pk)))
    return tags.union(*map(tags_in, host.lists(folder)))


def _news(
    told: Told, standing: dict[str, Entry], fitting: Iterable[Entry], host: type[Host]
) -> tuple[Block, str]:
    """What found no room before is told once a request calls for it. Updates ``told``."""
    known: dict[str, str] = told.items
    gone = {
        key: revision
        for key, revision in known.items()
        if revision
        and key not in told.digests
        and (key not in standing or standing[key].revision != revision)
    }
    for key in gone:
        del known[key]
    due = {key: entry for key, entry in standing.items() if key not in known}
    due |= {entry.item: entry for entry in fitting if entry.item and not known.get(entry.item)}
    if host is Hermes:
        due = {key: entry for key, entry in due.items() if not hermes_scan.in_memory(entry.lines)}
    withdrawn = _withdrawal(gone, standing)
    block = Block(conf.CHARS() - len(withdrawn))
    for section in Section:
        block = block.adding(entry for entry in due.values() if entry.section is section)
    given = {entry.revision for entry in block.entries}
    known |= {key: e.revision if e.revision in given else "" for key, e in due.items()}
    told.digests += [entry.item for entry in block.entries if entry.section is Section.DIGESTS]
    return block, withdrawn


def _withdrawal(gone: dict[str, str], standing: dict[str, Entry]) -> str:
    """An erased item can't be quoted, and neither can more than there is room for."""
    lines, room, quoted = "", conf.CHARS() // 3, 0
    for revision in Revision.objects.filter(pk__in=gone.values()).select_related("item"):
        is_skill = revision.item.kind == "skill"
        line = bullet(f"The skill {revision.payload.name}" if is_skill else revision.text)
        if is_skill and revision.item_id in standing:
            quoted += 1
        elif len(lines + line) <= room:
            lines, quoted = lines + line, quoted + 1
    lines += _UNNAMED if quoted < len(gone) else ""
    return lines and _WITHDRAWN + lines


def _notice(person: Person, has_server: bool) -> str:
    today = timezone.localdate()
    connections = Connection.objects.filter(person=person)
    unaware = connections.filter(Q(noticed_on=None) | Q(noticed_on__lt=today))
    if connections.filter(noticed_on=today).exists():
        return ""
    count = inbox.waiting(Item.objects.filter(person=person)).count()
    if not count or not unaware.update(noticed_on=today):
        return ""
    waiting = ngettext("%d proposal waits for you.", "%d proposals wait for you.", count) % count
    way = (
        _("Open %s to review.") % base_url() if has_server else _("Run `signoff serve` to review.")
    )
    return f"Signoff: {waiting} {way}"


@schedules.every(timedelta(hours=6))
@job("connect.prune", gettext_lazy("Clear out what old conversations were told"))
def _prune(run: Job) -> None:
    Told.objects.filter(at__lt=timezone.now() - _KEPT).delete()
