"""The envelope that OpenClaw puts around a message from a chat channel, inside a pi log."""

import re
from dataclasses import dataclass, field

from conversations.formats.values import Json, decoded, identifier, mapping, string
from conversations.formats.wrappers import Piece
from conversations.transcript import Origin

_HEADER = r"(?:\(untrusted[^)\n]{0,80}\):|⟦openclaw:ctx⟧:?)[ \t\r]*\n"
# What may stand before the typed text, in any order.
_METADATA = re.compile(rf"([^\n]{{0,120}}?){_HEADER}\s*```(?:json)?\r?\n(.*?)\n```", re.DOTALL)
_QUOTED = re.compile(
    rf"""[^\n]{{0,120}}?{_HEADER}(?:[^\r\n]+\r?\n?)*
    |\[Chat\ messages\ since\ your\ last\ reply[^\]]*\].*?(?:\[Current\ message[^\]]*\]|\Z)
    |\[(?:Replying\ to|Quoting|Forwarded\ from)[^\]]*\](?:.*?\[/(?:Replying|Quoting)\])?""",
    re.VERBOSE | re.DOTALL,
)
_INJECTED = re.compile(
    r"""<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>.*?(?:<<<END_OPENCLAW_INTERNAL_CONTEXT>>>|\Z)
    |<(active_memory_plugin|relevant-memories)>.*?(?:</\1>|\Z)
    |System(?:\ \(untrusted\))?:\ (?:\[|Exec\ )[^\n]*(?:\nSystem(?:\ \(untrusted\))?:[^\n]*)*
    |\[media\ attached[^\n]*(?:\nTo\ send\ an\ image\ back[^\n]*)?
    |\[Queued\ messages\ while\ agent\ was\ busy\]|---\s+Queued\ \#\d+[^\n]*
    |Note:\ The\ previous\ agent\ run\ was\ aborted[^\n]*""",
    re.VERBOSE | re.DOTALL,
)
_STAMP = re.compile(r"\[([^\[\]\n]{0,200}?)\d{4}-\d\d-\d\d[ T]\d\d:\d\d[^\]\n]{0,30}\]")
_CHANNELS = re.compile(
    r"(?:Telegram|WhatsApp|Discord|Slack|Signal|iMessage|Matrix|Teams|WebChat|Google Chat)\b"
)
_CHANNEL_PEER = re.compile(r"\bid:(\S+)|(\+\d{6,})")
_SPEAKER = re.compile(r"([^:\n()]{1,60}) \(([^()\n]{1,80})\): ")
_TRAILER = re.compile(
    rf"""\n[ \t]*(?:\[message_id:[^\]\n]*\]|\[from:\ ([^\]\n]*)\])
    |\n[^\n]{{0,120}}?{_HEADER}.*|\n\[Replying\ to\ .*|\nSystem:\ \[\d{{4}}-[^\n]*
    |<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>.*|\n---\s+Queued\ \#\d.*""",
    re.VERBOSE | re.DOTALL,
)
_SPACE = re.compile(r"\s*")
_AUTOMATED_KEY = re.compile(r"(?:^|:)(?:cron|subagent|hook|heartbeat)(?::|$)")


@dataclass
class Inbound:
    text: str = ""
    context: list[Piece] = field(default_factory=list)
    sender_id: str = ""
    sender_name: str = ""
    in_group: bool = False
    human: bool = True
    wrapped: bool = False


def is_automated(header: Json) -> bool:
    key = string(header.get("sessionKey") or header.get("key"))
    return bool(header.get("spawnedBy") or _AUTOMATED_KEY.search(key))


def unwrap(text: str, message: Json) -> Inbound:
    message = mapping(message.get("__openclaw")) | message
    inbound = Inbound(
        # The owner has an id on each channel, and is one person.
        sender_id="owner" if message.get("senderIsOwner") else identifier(message.get("senderId")),
        sender_name=identifier(message.get("senderName"), message.get("senderLabel")),
        human=mapping(message.get("provenance")).get("kind", "external_user") == "external_user",
    )
    at = 0
    while (after := _peel(inbound, text, at)) > at:
        at = after
    body = text[at:].lstrip()
    if inbound.in_group and (speaker := _SPEAKER.match(body)):
        inbound.sender_name = inbound.sender_name or speaker[1]
        inbound.sender_id = inbound.sender_id or speaker[2]
        body = body[speaker.end() :]
    for trailer in _TRAILER.finditer(body):
        if trailer[1]:
            inbound.in_group = True
            inbound.sender_name = inbound.sender_name or trailer[1]
        else:
            inbound.context.append((Origin.HARNESS, trailer[0]))
    inbound.text = _TRAILER.sub("", body)
    return inbound


def _peel(inbound: Inbound, text: str, at: int) -> int:
    """Take one layer off the front of the text, and say where the rest begins."""
    start = space.end() if (space := _SPACE.match(text, at)) else at
    if found := _STAMP.match(text, start):
        _read_stamp(inbound, found[1])
    elif found := _INJECTED.match(text, start):
        inbound.context.append((Origin.HARNESS, found[0]))
    elif found := _METADATA.match(text, start):
        _read_metadata(inbound, found[1], found[2])
    elif found := _QUOTED.match(text, start):
        inbound.context.append((Origin.PASTED, found[0]))
        inbound.in_group |= found[0].startswith(("[Chat messages", "Chat history"))
    else:
        return at
    inbound.wrapped = True
    return found.end()


def _read_stamp(inbound: Inbound, label: str) -> None:
    """Before metadata blocks, the stamp named the chat: ``[Telegram Ana id:42 2026-01-02 …]``."""
    if label.startswith("cron:"):
        inbound.human = False
    elif _CHANNELS.match(label):
        peer = _CHANNEL_PEER.search(label)
        inbound.in_group |= bool(re.search(r"id:-|@g\.us|#|\b[Gg]roup\b", label))
        if peer and not inbound.in_group:
            inbound.sender_id = inbound.sender_id or peer[1] or peer[2]


def _read_metadata(inbound: Inbound, title: str, body: str) -> None:
    if not title.startswith(("Conversation info", "Sender")):
        inbound.context.append((Origin.PASTED, f"{title.strip()}\n{body}"))
        inbound.in_group |= title.startswith("Chat history")
        return
    data = mapping(decoded(body))
    sender = data if title.startswith("Sender") else mapping(data.get("sender"))
    # The first block is OpenClaw's own. A later one could have been typed, to pass as someone else.
    inbound.sender_id = inbound.sender_id or identifier(
        data.get("sender_id"), sender.get("id"), sender.get("e164")
    )
    inbound.sender_name = inbound.sender_name or identifier(
        sender.get("name"), sender.get("username"), sender.get("label"), data.get("sender")
    )
    grouped = data.get("is_group_chat") or data.get("group_subject") or data.get("group_channel")
    inbound.in_group |= bool(grouped) or data.get("chat_type") in ("group", "channel")
