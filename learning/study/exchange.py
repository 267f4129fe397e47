"""The packets and answers that pass between Signoff and a person's own agent."""

from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from conversations.models import Conversation
from foundation.audit.actors import Actor
from foundation.audit.log import Action
from foundation.errors import InvalidError, NotFoundError
from foundation.people import directory
from foundation.people.models import Person
from learning.study import answers, reader, unread
from learning.study.models import OpenPacket
from learning.study.packets import Packet
from learning.study.sizes import Size
from learning.study.unread import Stretch

HANDED_OUT = Action("study.handed_out", gettext_lazy("Fetched a packet to study"))
ANSWERED = Action("study.answered", gettext_lazy("Answered a packet"))


def fetch(*, person: Person, project_id: str | None, size: Size, actor: Actor) -> dict[str, Any]:
    """The same until it is answered. ``left`` is an estimate, and counts this one."""
    waiting, confined = unread.of(person, project_id), project_id is not None
    # Built under the lock: an erasure meanwhile would leave erased words in what is stored.
    with transaction.atomic():
        directory.lock(person.pk)
        row = _still_open(person, waiting, size, confined) or _open(person, waiting, size, confined)
        if row is None:
            return {"packet": None}
        row.body["within"] = project_id
        row.save()
        HANDED_OUT.record(actor, person=person.pk, conversations=len(row.body["stretches"]))
    return {
        "packet": row.pk,
        "prompt": _unpacked(row).prompt,
        "schema": answers.Answer.model_json_schema(),
        "left": max(1, unread.estimate(waiting, size).packets),
    }


def find(pk: str, among: QuerySet[OpenPacket]) -> OpenPacket:
    if pk.isalnum() and (packet := among.select_related("person").filter(pk=pk).first()):
        return packet
    raise NotFoundError(
        _("That packet is not open: it was answered, or the history changed. Ask for the next.")
    )


def answer(*, packet: OpenPacket, given: object, size: Size, actor: Actor) -> dict[str, Any]:
    """Whatever the answer says, all that it can do is propose."""
    notes, malformed = answers.read(given)
    if malformed and not notes:
        raise InvalidError(
            _("No note could be read, so the packet is still open. %s") % malformed[0].reason
        )
    report = reader.take(packet.person, _unpacked(packet), notes, strict=False)
    dropped = [*report.dropped, *malformed]
    with transaction.atomic():
        OpenPacket.objects.filter(pk=packet.pk).delete()
        ANSWERED.record(actor, person=packet.person_id, kept=report.kept, dropped=len(dropped))
    return {
        "kept": report.kept,
        "dropped": [asdict(each) for each in dropped],
        "left": unread.estimate(unread.of(packet.person, packet.body["within"]), size).packets,
        "proposed": dict(report.proposed),
        "waiting": report.waiting,
        "withdrawn": report.withdrawn,
    }


def _open(
    person: Person, waiting: QuerySet[Conversation], size: Size, confined: bool
) -> OpenPacket | None:
    if (packet := reader.next_packet(person, waiting, size, confined=confined)) is None:
        return None
    OpenPacket.objects.filter(person=person, project=packet.project_id).delete()
    body = {**asdict(packet), "stretches": list(map(list, packet.stretches)), "size": size.data}
    return OpenPacket(
        person=person, project_id=packet.project_id, body=body | {"confined": confined}
    )


def _still_open(
    person: Person, waiting: QuerySet[Conversation], size: Size, confined: bool
) -> OpenPacket | None:
    """Not one that another reader has read in the meantime, or that holds too much for this one."""
    for row in OpenPacket.objects.filter(person=person).order_by("created_at"):
        starts = {stretch.conversation: stretch.start for stretch in _unpacked(row).stretches}
        now = {one.pk: unread.start_of(one) for one in waiting.filter(pk__in=starts)}
        if now == starts and row.body["size"] <= size.data and row.body["confined"] >= confined:
            return row
    return None


def _unpacked(row: OpenPacket) -> Packet:
    stretches = [Stretch(*each) for each in row.body["stretches"]]
    return Packet(row.project_id, stretches, row.body["data"], row.body["known"])
