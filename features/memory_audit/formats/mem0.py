"""A mem0 export: what ``get_all`` returns, a list of its memories, or OpenMemory's export."""

import io
from collections.abc import Iterator

from django.utils.translation import gettext as _

from conversations.formats.records import Flaw, Records
from conversations.formats.values import Json, clean, identifier, mapping, objects, string
from foundation.errors import InvalidError
from foundation.text.memory_entries import Contents, Note, Subject


def read(data: bytes, person: str) -> Contents:
    contents = Contents()
    memories: list[Json] = []
    stream = io.BytesIO(data)
    for record in Records(stream.read(4096), stream.read):
        if isinstance(record, Flaw):
            contents.left_out.append(f"{_('Line %d:') % record.line} {record.reason}")
        else:
            memories += _memories(mapping(record.value))
    if not memories and contents.left_out:
        raise InvalidError(contents.left_out[0])
    if not memories:
        raise InvalidError(
            _("This is not a mem0 export: it holds no objects with a “memory” field.")
        )
    users = {_user(memory) for memory in memories} - {""}
    if len(users) > 1:
        theirs = [memory for memory in memories if _user(memory) == person.casefold()]
        contents.left_out.append(
            _(
                "%(count)d memories belong to other users. The export holds %(users)d users: "
                "audit it once for each, naming their mem0 user id as the person."
            )
            % {"count": len(memories) - len(theirs), "users": len(users)}
        )
        memories = theirs
    for number, memory in enumerate(memories, 1):
        if memory.get("state") != "deleted":
            of_agent = memory.get("agent_id") and not _user(memory)
            subject = Subject.OTHER if of_agent else Subject.PERSON
            place = identifier(memory.get("id"), number)
            contents.notes.append(Note(_text(memory), place=place, subject=subject))
    return contents


def _memories(value: Json) -> Iterator[Json]:
    listed = [each for name in ("results", "memories", "data") for each in objects(value.get(name))]
    for each in listed or [value]:
        memory = each | mapping(each.get("payload"))
        is_chat_message = "role" in memory and "content" in memory
        if _text(memory) and not is_chat_message:
            yield memory


def _text(memory: Json) -> str:
    unnamed = (memory.get("content") or memory.get("data")) if "id" in memory else ""
    return clean(string(memory.get("memory") or unnamed)).strip()


def _user(memory: Json) -> str:
    return identifier(memory.get("user_id")).casefold()
