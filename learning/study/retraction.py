"""A person has taken something back. The card ``replaces`` it, so approval withdraws just that."""

from collections.abc import Sequence
from dataclasses import replace

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from pydantic import BaseModel

from foundation.errors import InvalidError
from foundation.safety.findings import Finding
from learning.review import kinds, proposals
from learning.review.citations import Citation
from learning.review.drafts import Draft
from learning.review.models import Item
from learning.review.proposals import Result
from learning.review.relations import said_since
from learning.study import ledger
from learning.study.tally import Fate, Outcome, Tally


class Retraction(BaseModel):
    """It holds no word of the item, which would outlive that item's erasure."""

    revision: str


@kinds.register
class RetractionKind(kinds.Kind[Retraction]):
    name = "retraction"
    label = _("Retraction")
    plural = _("Retractions")
    about = _("You took something back in a conversation. It is served until you approve this.")
    payload = Retraction
    card_template = "study/retraction.html"
    quotes_person = True

    @property
    def is_personal(self) -> bool:
        return False

    def text(self, payload: Retraction) -> str:
        return gettext("Retire what you took back")

    def from_text(self, text: str) -> Retraction:
        raise InvalidError(
            gettext("A retraction can't be written or edited. Approve or reject it.")
        )

    def identity(self, payload: Retraction) -> str:
        return payload.revision

    def reaches_agents(self, payload: Retraction) -> bool:
        return False

    def findings(self, payload: Retraction) -> list[Finding]:
        return []

    def caution(self, item: Item) -> str:
        return gettext("Approving it withdraws the item that is shown from your agents.")


def is_later(said: Sequence[Citation], old: ledger.Entry) -> bool:
    """Only new words, said since, can take something back. Histories are read in any order."""
    known = set(old.pieces.values_list("turn", flat=True))
    is_new = any(citation.turn_id not in known for citation in said)
    return is_new and not (old.item and said_since([old.item], said))


def change(tally: Tally, old: ledger.Entry, draft: Draft) -> Outcome:
    """The old one ends only once its successor is there: as a card, an item or an instruction."""
    if old in tally.entries and not old.has_ended:
        tally.entries.remove(old)
    outcome = tally.add(replace(draft, replaces=[old.item] if old.item else []))
    is_unseen = old.item is None or ledger.is_untouched(old.item)
    if outcome.fate in (Fate.JOINED, Fate.TOLD) or (outcome.fate is Fate.PROPOSED and is_unseen):
        ending = retract(tally, old, draft.citations, draft.source)
        return ending if ending.fate is Fate.PROPOSED else outcome
    return outcome


def retract(tally: Tally, old: ledger.Entry, said: Sequence[Citation], source: str) -> Outcome:
    """What nobody has looked at yet needs no card: it is simply no longer proposed."""
    if old.has_ended:
        return Outcome(Fate.JOINED)
    if old.item is None or ledger.is_untouched(old.item):
        tally.withdraw(old)
        return Outcome(Fate.WITHDRAWN)
    draft = Draft(
        kind=RetractionKind.name,
        payload=Retraction(revision=old.item.head_id),
        source=source,
        citations=said,
        scope=old.item.scope,
        agent_id=old.item.agent_id,
        replaces=[old.item],
    )
    proposed = proposals.propose(person=tally.person, draft=draft)
    return Outcome(
        Fate.PROPOSED if proposed.result is Result.CREATED else Fate.JOINED, proposed.item
    )
