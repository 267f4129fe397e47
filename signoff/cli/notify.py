from typing import TYPE_CHECKING, Annotated, Any

import typer

from signoff.cli import choices
from signoff.cli.base import AsJson, command, show, subcommands

if TYPE_CHECKING:
    from foundation.notify.models import Channel

group = subcommands("notify", "Channels for notifications, by their Apprise URLs.")


@command("add", group)
def add(
    url: str,
    event: Annotated[
        list[choices.Event] | None, typer.Option(help="Only this event. Repeat it for several.")
    ] = None,
    name: Annotated[str, typer.Option(help="To tell it from others.")] = "",
    as_json: AsJson = False,
) -> None:
    """Add a channel."""
    from foundation.audit.actors import CLI
    from foundation.notify import channels

    channel = channels.add_channel(
        url=url, events=[*map(str, event or choices.Event)], label=name, actor=CLI
    )
    show(_shape(channel), f"Added {channel}. Try it: signoff notify test {channel.pk}", as_json)


@command("list", group)
def list_(as_json: AsJson = False) -> None:
    """List the channels, without their URLs."""
    from foundation.notify.models import Channel

    found = Channel.objects.order_by("created_at")
    lines = [f"{each.pk}  {each}  {', '.join(each.events)}  {each.error}".strip() for each in found]
    text = "\n".join(lines) or "No channels. `signoff notify add URL` adds one."
    show(list(map(_shape, found)), text, as_json)


@command("test", group)
def send_test(id: str, as_json: AsJson = False) -> None:
    """Send a test."""
    from foundation.notify import channels

    channels.send_test(channels.find_channel(id))
    show({"sent": True}, "Sent.", as_json)


@command("remove", group)
def remove(id: str, as_json: AsJson = False) -> None:
    """Remove a channel."""
    from foundation.audit.actors import CLI
    from foundation.notify import channels

    channels.remove_channel(channel=channels.find_channel(id), actor=CLI)
    show({"removed": id}, "Removed.", as_json)


def _shape(channel: "Channel") -> dict[str, Any]:
    return {
        "id": channel.pk,
        "service": channel.service,
        "name": channel.label,
        "events": channel.events,
        "error": channel.error or None,
    }
