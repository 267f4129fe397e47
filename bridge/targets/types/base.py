"""What a type of target must provide. Most subclass ``Files`` and only say what goes where."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from django.utils.translation import gettext as _

from bridge.targets.files.documents import Document, Total, plan_documents, purge_document
from bridge.targets.files.skillfolders import plan_skills, purge_skills
from bridge.targets.files.textfile import Made, explained
from bridge.targets.plan import PROSE, DeliveryError, Earlier, Entry, Step, Topic
from foundation.errors import InvalidError
from foundation.paths import expanded

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

Options = dict[str, Any]

# One letter would be a Windows drive, and a shell or a Path may have dropped the second slash.
_URL = re.compile(r"\s*(?P<scheme>[a-z][a-z0-9+.-]+):/", re.IGNORECASE)


@dataclass
class Destination(ABC):
    """One target, apart from the database. Its fields are all that erasure keeps of it."""

    name: ClassVar[str]
    label: ClassVar["StrOrPromise"]
    #: What the location is, for forms and for help.
    takes_as_location: ClassVar[str]
    #: Options that a person may set, beyond ``everywhere``.
    accepts: ClassVar[frozenset[str]] = frozenset()
    #: Whether a person can change what was written, so that it is worth looking again.
    editable: ClassVar[bool] = False
    #: What erasure can't reach at this type of target, for the receipt.
    out_of_reach: ClassVar[str] = ""

    id: str
    location: str
    options: Options = field(default_factory=dict)
    in_project: bool = False
    made: Made = field(default_factory=set[Path])

    @abstractmethod
    def prepare(self) -> None:
        """Check and complete ``location`` and ``options`` of a new target. Writes nothing."""

    @abstractmethod
    def takes(self, entry: Entry) -> bool: ...

    @abstractmethod
    def plan(self, entries: Sequence[Entry], earlier: Mapping[str, Earlier]) -> list[Step]:
        """How to hold exactly these entries. Changes nothing until a step's ``write`` is called."""

    @abstractmethod
    def purge(self, places: Mapping[str, str]) -> None:
        """Remove all that was ever written, edits included. ``places`` is where each went."""

    @property
    def address(self) -> str:
        """The location as it may be shown."""
        return self.location

    def place_for(self, entry: Entry) -> str:
        """Where an entry that the target takes would go."""
        return self.address

    def places(self) -> list[str]:
        """Everywhere that the target may write."""
        return [self.address]

    def watched(self) -> list[str]:
        """Other files that decide what it writes, or where."""
        return []


def absolute(location: str) -> Path:
    """Links are not resolved: the person chose this name, and may point it elsewhere later."""
    if not location.strip() or not location.isprintable():
        raise InvalidError(_("Give the path of a file or folder, without control characters."))
    if url := _URL.match(location):
        if url["scheme"].lower() in ("http", "https"):
            raise InvalidError(
                _("That is a URL, and this needs a path. To send items there, add a webhook.")
            )
        raise InvalidError(_("That is a URL. Give a path on this computer, such as ~/notes."))
    return Path(os.path.abspath(expanded(location)))  # noqa: PTH100


class Files(Destination):
    """Marked blocks in documents, skill folders, or both."""

    editable = True
    #: False where the location is a single file.
    is_folder: ClassVar[bool] = True

    @property
    def path(self) -> Path:
        return Path(self.location)

    def documents(self) -> list[Document]:
        """The files that are known in advance."""
        return []

    def document_for(self, entry: Entry) -> Document | None:
        return next(iter(self.documents()), None) if entry.topic in PROSE else None

    def skills(self) -> Path | None:
        return None

    def total(self) -> Total | None:
        return None

    def prepare(self) -> None:
        self.location = str(absolute(self.location))
        with explained("use", self.path):
            anchor = next(path for path in (self.path, *self.path.parents) if path.exists())
        if anchor != self.path and not anchor.is_dir():
            raise InvalidError(_("%s is a file, so nothing can be written under it.") % anchor)
        if anchor == self.path and anchor.is_dir() != self.is_folder:
            raise InvalidError(
                f"{self.path} is not {'a folder' if self.is_folder else 'a file'}. "
                f"This type of target needs {self.takes_as_location}."
            )
        folders = (path for path in (anchor, *anchor.parents) if path != self.path)
        self.options["anchor"] = str(
            next((path for path in folders if path not in self.made), anchor)
        )

    def places(self) -> list[str]:
        folder = self.skills()
        return [str(document.path) for document in self.documents()] + [str(folder)] * bool(folder)

    def place_for(self, entry: Entry) -> str:
        document = self.document_for(entry)
        return str(document.path if document else self.skills())

    def takes(self, entry: Entry) -> bool:
        if entry.topic is Topic.SKILLS:
            return self.skills() is not None
        return self.document_for(entry) is not None

    def plan(self, entries: Sequence[Entry], earlier: Mapping[str, Earlier]) -> list[Step]:
        self._check_reachable()
        prose = [entry for entry in entries if entry.topic is not Topic.SKILLS]
        routes = {entry.item: found for entry in prose if (found := self.document_for(entry))}
        steps = plan_documents(
            target=self.id,
            documents=self._all_documents([last.place for last in earlier.values()], routes),
            route=lambda entry: routes[entry.item].path,
            entries=prose,
            earlier=earlier,
            made=self.made,
            total=self.total(),
        )
        if root := self.skills():
            skills = [entry for entry in entries if entry.topic is Topic.SKILLS]
            steps += plan_skills(
                target=self.id, root=root, entries=skills, earlier=earlier, made=self.made
            )
        return steps

    def purge(self, places: Mapping[str, str]) -> None:
        self._check_reachable()
        errors = []
        for document in self._all_documents(list(places.values()), {}):
            try:
                purge_document(target=self.id, document=document, made=self.made, items=places)
            except DeliveryError as error:
                errors.append(error)
        if root := self.skills():
            purge_skills(target=self.id, root=root, made=self.made)
        if errors:
            raise errors[0]

    def _all_documents(self, places: list[str], routes: Mapping[str, Document]) -> list[Document]:
        """A file that no longer gets anything still has to be cleared of what it got."""
        root = self.skills()
        former = [Path(place) for place in dict.fromkeys(places) if place]
        known = {
            path: Document(path) for path in former if not (root and path.is_relative_to(root))
        }
        known |= {document.path: document for document in (*self.documents(), *routes.values())}
        return list(known.values())

    def _check_reachable(self) -> None:
        """On a disk that is not mounted, a missing file is not an empty one."""
        anchor = self.options.get("anchor")
        if anchor and not os.path.isdir(anchor):  # noqa: PTH112 (Path.is_dir can raise)
            raise DeliveryError(
                _("The folder %s can't be reached. Bring it back, or remove this target.") % anchor
            )
