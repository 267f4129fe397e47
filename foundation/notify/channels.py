"""Adding, changing, testing and removing channels."""

from collections.abc import Collection

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from foundation.audit.actors import Actor
from foundation.audit.log import Action
from foundation.errors import ConflictError, InvalidError, NotFoundError, SetupError
from foundation.notify import transport
from foundation.notify.events import Event
from foundation.notify.models import Channel
from foundation.notify.outbox import deliver, link_to

ADDED = Action("channel.added", gettext_lazy("Added a notification channel"))
CHANGED = Action("channel.changed", gettext_lazy("Changed a notification channel"))
REMOVED = Action("channel.removed", gettext_lazy("Removed a notification channel"))


def find_channel(pk: str) -> Channel:
    if pk.isalnum() and (channel := Channel.objects.filter(pk=pk).first()):
        return channel
    raise NotFoundError(_("There is no such channel. `signoff notify list` shows them."))


def add_channel(*, url: str, events: Collection[str], actor: Actor, label: str = "") -> Channel:
    url = url.strip()
    channel = Channel(
        url=url,
        service=transport.service_of(url)[:64],
        label=label.strip()[:64],
        events=_checked(events),
    )
    with transaction.atomic():
        if any(other.url == url for other in Channel.objects.all()):
            raise ConflictError(_("That URL has been added already. Change its events instead."))
        channel.save(force_insert=True)
        ADDED.record(actor, channel=channel.pk)
    return channel


@transaction.atomic
def set_events(*, channel: Channel, events: Collection[str], actor: Actor) -> None:
    channel.events = _checked(events)
    channel.save(update_fields=["events"])
    channel.notices.exclude(event__in=channel.events).delete()
    CHANGED.record(actor, channel=channel.pk)


@transaction.atomic
def remove_channel(*, channel: Channel, actor: Actor) -> None:
    REMOVED.record(actor, channel=channel.pk)
    channel.delete()


def send_test(channel: Channel) -> None:
    """At once and only once, since someone is waiting to see whether it works."""
    try:
        deliver(channel, _("Test"), f"{_('Notifications work.')}\n{link_to('inbox')}")
    except transport.SendError as error:
        raise SetupError(
            _("The test was not sent: %s Check the URL and the connection.") % error
        ) from None


def _checked(events: Collection[str]) -> list[str]:
    if not set(events) <= set(Event.values):
        raise InvalidError(_("The events are: %s.") % ", ".join(Event.values))
    return [event for event in Event.values if event in events]
