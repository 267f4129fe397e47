"""An agent's request to remove items. It ``replaces`` them, so approving it withdraws exactly
the ones on its card, and one undo brings them all back."""

from datetime import datetime

from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _
from pydantic import BaseModel, Field

from foundation.errors import InvalidError
from foundation.safety.findings import Finding
from learning.review import kinds
from learning.review.models import Item

LONGEST_REASON = 500


class Removal(BaseModel):
    """``as_of`` tells a request about restored items from the one that removed them before."""

    items: list[str]
    as_of: datetime
    whole_profile: bool
    reason: str = Field("", max_length=LONGEST_REASON)


@kinds.register
class RemovalKind(kinds.Kind[Removal]):
    name = "request"
    label = _("Request")
    plural = _("Requests")
    about = _("An agent can ask to remove facts and preferences. Nothing goes until you approve.")
    payload = Removal
    card_template = "agents/request.html"

    def text(self, payload: Removal) -> str:
        count = len(payload.items)
        if payload.whole_profile:
            ask = (
                ngettext("Clear the profile: %d item", "Clear the profile: %d items", count) % count
            )
        else:
            ask = gettext("Remove an item from the profile")
        return f"{ask}\n{payload.reason}".strip()

    def from_text(self, text: str) -> Removal:
        raise InvalidError(gettext("A request can't be written or edited. Approve or reject it."))

    def identity(self, payload: Removal) -> str:
        return " ".join([payload.as_of.isoformat(), *payload.items])

    def reaches_agents(self, payload: Removal) -> bool:
        return False

    def findings(self, payload: Removal) -> list[Finding]:
        return []

    def caution(self, item: Item) -> str:
        return gettext("An agent asks for this. Approving withdraws every item that is listed.")
