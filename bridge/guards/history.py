"""What a guard would have done to the calls that are stored."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Q, QuerySet
from django.utils.text import Truncator

from bridge.guards.kind import Guard
from bridge.guards.matcher import Call
from conversations.calls.roles import Role, role_of_tool
from conversations.models import Conversation, StoredTurn
from conversations.tasks import command_of
from conversations.transcript import ToolCall
from foundation.text.invocations import patched, resolve
from learning.review.models import Scope

_SHOWN = 300
_FOLDERS = ("workdir", "cwd", "dir_path", "directory")
_PATHS = ("file_path", "notebook_path", "path", "filePath", "filename", "target_file")


@dataclass(frozen=True)
class PastCall:
    conversation: Conversation
    turn: StoredTurn
    text: str
    deed: str

    @property
    def excerpt(self) -> str:
        """A long line is shown from where it breaks the rule."""
        start = self.text.rfind(" ".join(self.deed.split()[:2])) if len(self.text) > _SHOWN else 0
        start = start if start > _SHOWN // 2 else 0
        return "… " * bool(start) + Truncator(self.text[start:]).chars(_SHOWN)


@dataclass
class Replay:
    """Of the commands and edits that it lets through, ``excused`` ran its command rightly."""

    stopped: list[PastCall] = field(default_factory=list)
    let_through: int = 0
    excused: int = 0

    def json(self) -> dict[str, Any]:
        calls = [{"conversation": c.conversation.source_id, "call": c.text} for c in self.stopped]
        return {"would_have_stopped": calls, "would_have_let_through": self.let_through}


def calls_in(person_id: str, scope: Scope) -> QuerySet[StoredTurn]:
    turns = StoredTurn.objects.filter(person=person_id).exclude(status="")
    if scope.agent_id:
        turns = turns.filter(conversation__agent=scope.agent_id)
    if project := scope.project_id:
        turns = turns.filter(Q(project=project) | Q(project=None, conversation__project=project))
    return turns


def replay(guard: Guard, turns: QuerySet[StoredTurn]) -> Replay:
    """The latest first."""
    found, shape = Replay(), guard.model_dump()
    for conversation, turn, call in _calls(turns):
        deeds = call.deeds(shape)
        if broken := [deed for deed in deeds if not deed.is_allowed]:
            what = broken[0].what
            found.stopped.append(PastCall(conversation, turn, call.line or what, what))
        else:
            found.let_through += 1
            found.excused += bool(deeds)
    return found


def _call_of(call: ToolCall, conversation: Conversation) -> Call | None:
    """None for one that neither runs a command nor edits."""
    given, folder = call.arguments, conversation.cwd or "/"
    name = conversation.project.name if conversation.project else ""
    if line := command_of(call):
        return Call(resolve("".join(_texts(given, _FOLDERS)[:1]), folder), line, name=name)
    if role_of_tool(call.name) is not Role.EDIT or given.get("command") == "view":
        return None
    patches = (text for text in _texts(given, list(given)) if "*** Begin Patch" in text[:200])
    paths = _texts(given, _PATHS) or [path for patch in patches for path in patched(patch)]
    return Call(folder, paths=paths, name=name) if paths else None


def _calls(turns: QuerySet[StoredTurn]) -> Iterator[tuple[Conversation, StoredTurn, Call]]:
    conversations = Conversation.objects.filter(pk__in=turns.values("conversation"))
    for conversation in conversations.select_related("agent", "project").order_by("-started_at"):
        for turn in turns.filter(conversation=conversation).order_by("-position"):
            if (made := turn.value().call) and (call := _call_of(made, conversation)):
                yield conversation, turn, call


def _texts(given: dict[str, Any], names: Sequence[str]) -> list[str]:
    return [given[name] for name in names if isinstance(given.get(name), str) and given[name]]
