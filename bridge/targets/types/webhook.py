"""Events posted to a URL, signed as the Standard Webhooks specification describes."""

import base64
import hmac
import json
import secrets
import time
from collections.abc import Mapping, Sequence
from functools import partial
from urllib.parse import urlsplit

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from bridge.targets.conf import TIMEOUT
from bridge.targets.files.bullets import digest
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
from bridge.targets.types.base import Destination
from foundation.errors import InvalidError

_SECRET_PREFIX = "whsec_"


def signature(secret: str, event_id: str, timestamp: str, body: bytes) -> str:
    key = base64.b64decode(secret.removeprefix(_SECRET_PREFIX))
    signed = hmac.digest(key, f"{event_id}.{timestamp}.".encode() + body, "sha256")
    return f"v1,{base64.b64encode(signed).decode()}"


class Webhook(Destination):
    name = "webhook"
    label = "Webhook"
    takes_as_location = "an http or https URL"
    out_of_reach = gettext_noop(
        "What a webhook's receiver does with the request to erase is up to the receiver."
    )

    #: Once the receiver is known to be down, the run's other events don't wait for it.
    _outage: DeliveryError | None = None

    def prepare(self) -> None:
        self.location = self.location.strip()
        try:
            url = urlsplit(self.location)
            usable = url.scheme in ("http", "https") and url.hostname and url.port != 0
        except ValueError:
            usable = False
        if not usable or not self.location.isprintable() or " " in self.location:
            raise InvalidError(_("A webhook needs a URL such as https://example.com/signoff."))
        secret = _SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()
        self.options.setdefault("secret", secret)

    @property
    def address(self) -> str:
        """Without the credentials and the query, which often hold a secret."""
        url = urlsplit(self.location)
        return f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}"

    def takes(self, entry: Entry) -> bool:
        return entry.topic in PROSE or entry.topic is Topic.SKILLS

    def plan(self, entries: Sequence[Entry], earlier: Mapping[str, Earlier]) -> list[Step]:
        place = self.address
        wanted = {entry.item for entry in entries}
        steps = [
            Step(
                place,
                {item: Outcome(State.WITHDRAWN)},
                before=last.text,
                write=partial(self._post, "item.withdrawn", {"item": item}, last.serial),
            )
            for item, last in earlier.items()
            if item not in wanted and last.state is not State.WITHDRAWN
        ]
        for entry in entries:
            last = earlier.get(entry.item, Earlier(State.WAITING, place))
            before = last.text if last.state is State.DELIVERED else ""
            step = Step(place, {entry.item: Outcome(State.DELIVERED)}, {}, before, entry.text)
            if before != entry.text:
                data = {
                    "item": entry.item,
                    "kind": entry.kind,
                    "revision": entry.revision,
                    "text": entry.text,
                }
                step.write = partial(self._post, "item.delivered", data, last.serial)
            steps.append(step)
        return steps

    def purge(self, places: Mapping[str, str]) -> None:
        if places:
            self._post("target.erased", {"items": sorted(places)}, 0)

    def _post(self, event: str, data: Mapping[str, object], serial: int) -> None:
        import httpx2

        if self._outage:
            raise self._outage
        body = json.dumps({"type": event, "data": {"target": self.id, **data}}).encode()
        event_id, now = "msg_" + digest(f"{serial} {body.decode()}", 32), str(int(time.time()))
        headers = {
            "Content-Type": "application/json",
            "Webhook-Id": event_id,
            "Webhook-Timestamp": now,
            "Webhook-Signature": signature(self.options["secret"], event_id, now, body),
        }
        place = self.address
        try:
            # Streamed and never read, so that a receiver can't hold the job with its answer.
            with httpx2.stream(
                "POST", self.location, content=body, headers=headers, timeout=TIMEOUT()
            ) as response:
                status = response.status_code
        except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
            cause = "timed out" if isinstance(error, httpx2.TimeoutException) else str(error)
            self._outage = DeliveryError(
                _("%(place)s can't be reached (%(cause)s). Check the receiver.")
                % {"place": place, "cause": cause}
            )
            raise self._outage from error
        if not 200 <= status < 300:
            advice = (
                _("Redirects are not followed.") if status < 400 else _("Check the receiver's log.")
            )
            values = {"place": place, "event": event, "status": status}
            answer = _("%(place)s answered %(event)s with status %(status)d.") % values
            refusal = DeliveryError(f"{answer} {advice}")
            self._outage = refusal if status == 429 or status > 500 else None
            raise refusal
