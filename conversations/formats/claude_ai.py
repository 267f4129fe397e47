"""Claude.ai's data export, also named ``conversations.json``, and its web API's conversations."""

from collections.abc import Iterator
from functools import partial

from conversations.formats import outcomes, wrappers
from conversations.formats.thread import NO_TEXT, Documents, Format, SkippedError, Thread
from conversations.formats.values import (
    Json,
    blocks,
    canonical,
    digest,
    identifier,
    mapping,
    moment,
    objects,
    output_of,
    string,
    text_of,
)
from conversations.transcript import Origin, Transcript


def recognises(record: Json) -> bool:
    return isinstance(record.get("chat_messages"), list)


def parse(record: Json) -> Iterator[Transcript]:
    messages = objects(record["chat_messages"])
    thread = Thread(
        Transcript(
            identifier(record.get("uuid"), record.get("id")) or digest(canonical(messages)),
            "claude-ai",
            title=string(record.get("name")),
            agent="claude-ai",
            project=identifier(mapping(record.get("project")).get("name")),
            started_at=moment(record.get("created_at")),
        )
    )
    for number, message in enumerate(_branch(messages, record.get("current_leaf_message_uuid"))):
        name = identifier(message.get("uuid"), number)
        if message.get("sender") in ("human", "user"):
            _human(thread, name, message)
        else:
            _assistant(thread, name, message)
    if not thread.transcript.turns:
        raise SkippedError(NO_TEXT)
    yield thread.close()


def _branch(messages: list[Json], leaf: object) -> list[Json]:
    """Where messages name their parents, the line that ends at the current one, else the last."""
    by_id = {identifier(message.get("uuid")): message for message in messages}
    linked = all(string(message.get("parent_message_uuid")) for message in messages[1:])
    if not messages or not linked or len(by_id) < len(messages):
        return messages
    current = string(leaf) if string(leaf) in by_id else identifier(messages[-1].get("uuid"))
    path: dict[str, Json] = {}
    while current in by_id and current not in path:
        path[current] = by_id[current]
        current = string(path[current].get("parent_message_uuid"))
    return list(reversed(path.values()))


def _human(thread: Thread, name: str, message: Json) -> None:
    text = text_of(message.get("content")) or string(message.get("text"))
    attached = [
        (Origin.PASTED, string(attachment.get("extracted_content")))
        for attachment in objects(message.get("attachments"))
    ]
    pieces = attached + wrappers.split([text])
    thread.hear(thread.key(name, text), pieces, moment(message.get("created_at")))


def _assistant(thread: Thread, name: str, message: Json) -> None:
    at, content = moment(message.get("created_at")), blocks(message.get("content"))
    # ``text`` repeats the blocks, reasoning included, so it serves only where they are empty.
    if all(block.get("type") == "text" and not block.get("text") for block in content):
        content = blocks(message.get("text"))
    for number, block in enumerate(content):
        kind, tool = block.get("type"), string(block.get("name"))
        if kind == "tool_use":
            call_id = identifier(block.get("id"))
            thread.call(thread.key(name, number, tool), call_id, tool, block.get("input"), at)
        elif kind == "tool_result":
            output = output_of(block.get("content"))
            status = outcomes.status_of(output, flagged=outcomes.flag(block.get("is_error")))
            thread.answer(identifier(block.get("tool_use_id")), output, status, tool)
        elif text := text_of(block):
            thread.say(thread.key(name, number, text), Origin.AGENT, text, at)


FORMAT = Format("Claude.ai exports", recognises, partial(Documents, parse))
