"""Verify: a note becomes a draft only on evidence that code has found."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from conversations.models import StoredTurn
from conversations.transcript import CallStatus, Origin, Turn
from foundation.errors import InvalidError
from foundation.people.models import Agent, Person
from learning.review.drafts import Draft
from learning.review.kinds import KINDS, Kind, plain_errors
from learning.review.models import Scope
from learning.study import conf, unread
from learning.study.answers import Note
from learning.study.checks import Ground, Record, holds_secret
from learning.study.kinds import Studied, studied_kinds
from learning.study.ledger import SOURCE
from learning.study.packets import Packet

_MOST_QUOTES = 40
_MOST_GROUNDS = 60


class Verified(NamedTuple):
    """``typed``: the person's own words are among its evidence. Only then can it be ``stated``,
    which lets it be proposed on that evidence alone."""

    draft: Draft
    typed: bool
    stated: bool


class Verifier:
    """For the notes of one packet. They may quote any conversation of its project."""

    def __init__(self, person: Person, packet: Packet, told: str, *, strict: bool) -> None:
        self._packet, self._strict = packet, strict
        self._agents: dict[str, Agent] = {}
        self._conversations: dict[str, str] = {}
        project = unread.readable().filter(person=person, project=packet.project_id)
        self._agent_of = {row.pk: row.agent for row in project.select_related("agent")}
        rows = StoredTurn.objects.filter(conversation__in=project)
        own = Q(conversation__in=[stretch.conversation for stretch in packet.stretches])
        quotable = Q(origin=Origin.TYPED) | Q(status=CallStatus.FAILED)
        self._record = Record(
            [
                *self._turns(rows.filter(own, quotable), capped=False),
                *self._turns(rows.filter(own).exclude(quotable)),
                *self._turns(rows.filter(quotable).exclude(own)),
            ],
            self._turns(rows.exclude(own).exclude(quotable)),
            known=f"{told}\n{packet.background}",
        )

    def grounds(self, note: Note, *, typed_only: bool) -> list[Ground]:
        found = {
            ground.turn.id: ground
            for quote in note.quotes[:_MOST_QUOTES][::-1]
            for ground in self._record.find(quote, typed_only=typed_only)[:_MOST_GROUNDS]
        }
        if not found:
            raise InvalidError(
                _("None of its quotes is in what the person typed.")
                if typed_only
                else _("None of its quotes is in what the person typed, a call or an error.")
            )
        return list(found.values())[::-1]

    def verify(self, note: Note) -> Verified:
        """Raises ``InvalidError`` with the reason to drop it."""
        kind = KINDS.get(note.kind.strip().lower())
        if not isinstance(kind, Studied):
            raise InvalidError(_("Its kind is not one of: %s.") % ", ".join(studied_kinds()))
        grounds: Sequence[Ground] = [
            ground
            for ground in self.grounds(note, typed_only=kind.quotes_person)
            if not kind.loop or self._agents[ground.turn.id].learns(kind.loop)
        ]
        if not grounds:
            raise InvalidError(_("Learning of this kind is switched off for the agent."))
        if self._strict:
            note, grounds = kind.strictly(note, grounds)
        self._check(note, kind)
        with plain_errors():
            payload = kind.from_note(note)
        draft = Draft(
            kind=kind.name,
            payload=payload,
            source=SOURCE,
            citations=[ground.citation for ground in grounds],
            scope=Scope(project_id=self._packet.project_id if note.scope == "project" else None),
            agent_id=self._agents[grounds[0].turn.id].pk,
            confidence=0.9,
        )
        typed = any(ground.is_typed for ground in grounds)
        return Verified(draft, typed, typed and (note.stated or self._errors_bear_out(note, kind)))

    def _errors_bear_out(self, note: Note, kind: Kind[Any]) -> bool:
        """An error is no evidence for a fact, but shows that what the person said came up again."""
        if not kind.quotes_person:
            return False
        found = self.grounds(note, typed_only=False)
        telling = [ground for ground in found if ground.is_typed or ground.span is None]
        return len({self._conversations[each.turn.id] for each in telling}) >= conf.CONVERSATIONS()

    def _check(self, note: Note, kind: Kind[Any]) -> None:
        if holds_secret(note.wording):
            raise InvalidError(_("It holds a secret."))
        unheld = self._record.unheld("\n".join([note.text, *note.steps]))
        if self._strict or (isinstance(kind, Studied) and kind.literal):
            unheld = unheld or self._record.unheld_proper_name(note.text)
        if unheld:
            raise InvalidError(_("The conversations never held “%s”.") % unheld)
        for step in note.steps:
            if failed := self._record.unproved(step):
                raise InvalidError(_("Its step “%s” only ever failed.") % failed)

    def _turns(self, rows: QuerySet[StoredTurn], *, capped: bool = True) -> Iterator[Turn]:
        latest = rows.order_by("-conversation__started_at", "conversation", "position")
        for row in latest[: conf.SEARCHED_TURNS() if capped else None]:
            if agent := self._agent_of.get(row.conversation_id):
                self._agents[row.pk], self._conversations[row.pk] = agent, row.conversation_id
                yield row.value()
