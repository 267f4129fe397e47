"""What a person's agent is told already, in one project: from files here, or given by hand."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from pydantic import BaseModel

from conversations.models import Conversation
from foundation.audit.actors import Actor
from foundation.audit.log import Action
from foundation.encryption import keys
from foundation.encryption.caches import PersonCache
from foundation.errors import InvalidError
from foundation.hooks import Hook
from foundation.paths import expanded
from foundation.people import directory
from foundation.people.models import ME, Person
from foundation.safety.secrets import mask
from foundation.text import markdown
from foundation.text.decoding import decode
from foundation.text.served import without_served
from learning.llm.budget import likely_tokens
from learning.review.kinds import kind_named
from learning.study import instruction_files
from learning.study.kinds import Studied
from learning.study.ledger import SOURCE
from learning.study.likeness import Likeness
from learning.study.models import InstructionFile, KeptNote, OpenPacket
from learning.study.sizes import tokens_of

GIVEN = Action("study.instructions_given", gettext_lazy("Gave an agent's instructions"))
REMOVED = Action("study.instructions_removed", gettext_lazy("Removed an agent's instructions"))

LARGEST_BYTES = 500_000
_LATEST_CONVERSATIONS = 20
_FENCED = re.compile(r"^(```|~~~).*?^\1", re.DOTALL | re.MULTILINE)
_SKILL_CHARS = 200


@Hook
def changed(person_id: str) -> None:
    """Inside the transaction: instructions were given by hand, or taken away."""


@dataclass(frozen=True)
class Document:
    """``trouble`` says why a file on this computer could not be read."""

    name: str
    text: str
    trouble: str = ""

    @cached_property
    def skill(self) -> str:
        """Its name and description, if it is a skill."""
        front = markdown.front_matter(self.text) if self.name.endswith("SKILL.md") else {}
        return f"{front.get('name', '')}: {front['description']}" if "description" in front else ""

    @cached_property
    def entries(self) -> list[str]:
        return [note.text for note in markdown.entries(self.text)]


# This computer's files as they were last seen, since to parse one takes far longer than to read it.
_PARSED: PersonCache[dict[Path, tuple[bytes, Document]]] = PersonCache(lambda: 1)


class Told:
    """It holds the files' text, so keep it for one job."""

    def __init__(self, person_id: str, project_id: str | None) -> None:
        self._person_id, self._project_id = person_id, project_id

    @cached_property
    def documents(self) -> list[Document]:
        here = Q(project=None) | Q(project=self._project_id)
        given = InstructionFile.objects.filter(here, person=self._person_id).order_by("pk")
        found = [Document(row.name, row.text) for row in given] + list(self.on_this_computer())
        distinct = {each.text.strip() or each.trouble: each for each in found}
        return [each for key, each in distinct.items() if key]

    @cached_property
    def text(self) -> str:
        return "\n".join(document.text for document in self.documents)

    @cached_property
    def digest(self) -> str:
        return keys.key_of(self._person_id).digest("told", self.text)

    def has_changed_since(self, row: object) -> bool:
        """Whether this is a note that they held once, and may no longer."""
        return isinstance(row, KeptNote) and row.told and row.told_by != self.digest

    def holds(self, kind: str, payload: BaseModel, source: str, likeness: Likeness) -> bool:
        """Only where the wording leaves no doubt. A model tells the rest."""
        spec = kind_named(kind)
        if not self.documents or not isinstance(spec, Studied):
            return False
        commands = spec.bare_commands(payload) if source != SOURCE else []
        if commands and all(map(self._names, commands)):
            return True
        return any(likeness.is_within(spec.gist(payload), entry) for entry in self.entries)

    def for_packet(self, room: int) -> dict[str, object]:
        """Where they don't fit, code blocks go first, and then the ends of the files."""
        skills: list[str] = []
        for line in (each.skill[:_SKILL_CHARS] for each in self.documents if each.skill):
            if tokens_of([*skills, line]) <= room // 4:
                skills.append(line)
        texts = [each.text for each in self.documents if not each.skill]
        room -= tokens_of(skills)
        if tokens_of(texts) > room:
            texts = [_FENCED.sub("", text) for text in texts]
        share = min(1, room / tokens_of(texts))
        lines = [line for text in texts for line in text[: int(len(text) * share)].splitlines()]
        return {"instructions": [line for line in map(str.strip, lines) if line], "skills": skills}

    def _names(self, command: str) -> bool:
        return bool(re.search(rf"(?<![\w-]){re.escape(command)}(?![\w-])", self.text))

    @cached_property
    def entries(self) -> list[str]:
        entries = [entry for each in self.documents for entry in each.entries]
        return entries + [each.skill for each in self.documents if each.skill]

    def on_this_computer(self) -> Iterator[Document]:
        # This computer's files are its owner's. Anyone else's conversations were held elsewhere.
        if not Person.objects.filter(pk=self._person_id, lookup=directory.lookup_of(ME)).exists():
            return
        rows = Conversation.objects.filter(person=self._person_id, project=self._project_id)
        latest = rows.order_by("-last_at").only("person", "format", "cwd")[:_LATEST_CONVERSATIONS]
        parsed = _PARSED.get(self._person_id) or _PARSED.put(self._person_id, {})
        for path in instruction_files.find(dict.fromkeys((c.format, c.cwd) for c in latest)):
            for document in _read([path], parsed):
                yield document
                yield from _read(instruction_files.imported_by(path, document.text), parsed)


def likely_size(person_id: str, project_id: str | None) -> int:
    if project_id is None and not InstructionFile.objects.filter(person=person_id).exists():
        return 0
    documents = Told(person_id, project_id).documents
    return sum(likely_tokens(each.skill[:_SKILL_CHARS] or each.text) for each in documents)


def parse(name: str, content: bytes) -> Document:
    if len(content) > LARGEST_BYTES:
        raise InvalidError(
            _("%(name)s is over %(size)s bytes, more than any agent loads. Give a smaller file.")
            % {"name": name, "size": f"{LARGEST_BYTES:,}"}
        )
    try:
        text = decode(content)
    except InvalidError:
        text = "\0"
    if "\0" in text:
        raise InvalidError(_("%s is not UTF-8 text. Save it as UTF-8, and give it again.") % name)
    own = without_served("\n".join(text.splitlines()))
    return Document(name, mask(re.sub(r"\n{3,}", "\n\n", own)))


def read_file(path: Path) -> Document:
    return parse(path.name, _content_of(path))


def _content_of(path: Path) -> bytes:
    try:
        with expanded(path).open("rb") as stream:
            return stream.read(LARGEST_BYTES + 1)
    except OSError as error:
        raise InvalidError(
            _("%(name)s can't be read: %(cause)s.") % {"name": path, "cause": error.strerror}
        ) from None


@transaction.atomic
def give(
    *, person_id: str, project_id: str | None, documents: Sequence[Document], actor: Actor
) -> None:
    """They take the place of earlier files of their names, unless those are other skills."""
    directory.lock(person_id)
    place = {"person_id": person_id, "project_id": project_id}
    for row in InstructionFile.objects.filter(**place):
        if _identity(Document(row.name, row.text)) in map(_identity, documents):
            row.delete()
    for document in documents:
        InstructionFile.objects.create(**place, name=document.name, text=document.text)
    OpenPacket.objects.filter(person=person_id).delete()
    GIVEN.record(actor, person=person_id)
    changed(person_id)


@transaction.atomic
def remove(*, file: InstructionFile, actor: Actor) -> None:
    directory.lock(file.person_id)
    OpenPacket.objects.filter(person=file.person_id).delete()
    here = Q(project=file.project_id) if file.project_id else Q()
    KeptNote.objects.filter(here, person=file.person_id).update(told=False)
    REMOVED.record(actor, person=file.person_id)
    file.delete()
    changed(file.person_id)


def _identity(document: Document) -> tuple[str, str]:
    return document.name, document.skill.partition(":")[0]


def _read(paths: Iterable[Path], parsed: dict[Path, tuple[bytes, Document]]) -> Iterator[Document]:
    for path in paths:
        try:
            content = _content_of(path)
            if path not in parsed or parsed[path][0] != content:
                parsed[path] = content, Document(str(path), parse(path.name, content).text)
            yield parsed[path][1]
        except InvalidError as error:
            yield Document(str(path), "", str(error))
