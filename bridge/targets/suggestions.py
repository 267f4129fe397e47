"""The targets that an item lacks, worked out from where the person uses which agent.

Nothing is added here: Signoff writes only to paths that a person has declared.
"""

import os
import shlex
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from django.urls import reverse

from bridge.targets.actions import prepared
from bridge.targets.entries import entry_of
from bridge.targets.models import Target
from bridge.targets.plan import PROSE, Topic
from bridge.targets.preview import targets_for
from bridge.targets.status import short
from bridge.targets.types import all_types
from bridge.targets.types.hosts import Host
from conversations.locations import project_at, project_named
from conversations.models import Conversation
from conversations.projects import find_project
from foundation.errors import SignoffError
from foundation.hooks import Hook
from foundation.people import demo
from foundation.people.models import ME
from learning.review.models import Item

_LATEST = 20


@Hook
def telling(item: Item, hosts: set[str]) -> None:
    """Add the names of the hosts that get this item through their hooks where no file has it."""


def told_hosts(item: Item) -> set[str]:
    names: set[str] = set()
    telling(item, names)
    return names


@dataclass(frozen=True)
class Suggestion:
    """``location`` is empty where only the person can know it."""

    item: Item
    type: str
    location: str = ""

    @property
    def host(self) -> str:
        kind = all_types()[self.type]
        return str(kind.label) if issubclass(kind, Host) else ""

    @property
    def url(self) -> str:
        query = {
            "person": self.item.person_id,
            "type": self.type,
            "location": short(self.location),
            "project": self.item.project_id or "",
            "agent": self.item.scope_agent_id or "",
        }
        return reverse("target-add", query=query)

    @property
    def command(self) -> str:
        person, project, agent = self.item.person, self.item.project, self.item.scope_agent
        words = [self.type, self.location or ("FILE" if self.type == "markdown" else "FOLDER")]
        if project:
            is_plain = find_project(person, project_named(project.name)) == project
            words += ["--project", project.name if is_plain else self.location or "FOLDER"]
        words += ["--agent", agent.name] if agent else []
        words += ["--person", person.identifier] if person.identifier != ME else []
        return f"signoff target add {shlex.join(words)}"


def suggestions_for(
    item: Item, targets: Sequence[Target], told: set[str] | None = None
) -> list[Suggestion]:
    """One for each host that is used in the item's scope and that none of its ``targets`` is for.

    There is no telling who reads another type of target, so one of those is taken to be enough.
    """
    entry = entry_of(item, item.head)
    if entry is None or entry.topic not in (*PROSE, Topic.SKILLS) or item.person.pool_of_id:
        return []
    if item.person.identifier == demo.NAME:
        return []
    hosts = {name: kind for name, kind in all_types().items() if issubclass(kind, Host)}
    covered = {target.type for target in targets} | (told_hosts(item) if told is None else told)
    if covered - hosts.keys() or (covered and not item.project_id):
        return []
    held = Conversation.objects.filter(person=item.person_id).order_by("-last_at")
    held = held.filter(project=item.project_id) if item.project_id else held
    held = held.filter(agent=item.scope_agent_id) if item.scope_agent_id else held
    names = held.filter(agent__name__in=hosts.keys() - covered).values_list("agent__name")
    found = []
    for (name,) in names.order_by("agent__name").distinct():
        if item.project_id:
            location = _root_of(item, held.filter(agent__name=name)[:_LATEST])
        else:
            location = str(hosts[name].home())
        # A host's global files can't be a project's, and some hosts have no skills in a project.
        with suppress(SignoffError):
            in_project = bool(item.project_id)
            if not location or prepared(name, location, in_project=in_project).takes(entry):
                found.append(Suggestion(item, name, location))
    if found or covered:
        return found
    return [Suggestion(item, "skills" if entry.topic is Topic.SKILLS else "markdown")]


def commands_for(items: Iterable[Item]) -> list[str]:
    """Those that would give the served ones among these items the targets that they lack."""
    alike = {
        (item.person_id, item.project_id, item.scope_agent_id, entry.topic): item
        for item in items
        if item.is_served and (entry := entry_of(item, item.head))
    }
    found = (each for item in alike.values() for each in suggestions_for(item, targets_for(item)))
    return list(dict.fromkeys(each.command for each in found))


def _root_of(item: Item, conversations: Iterable[Conversation]) -> str:
    """The project's main checkout, if one of these was held in it on this computer."""
    for folder in dict.fromkeys(each.cwd for each in conversations):
        # A path from someone's file must not make Windows call on a network share.
        if folder.startswith(("//", "\\\\")) or not Path(folder).is_absolute():
            continue
        place = project_at(Path(folder))
        keys = (key.partition(":") for key in (place.key, *place.aliases))
        root = next((path for by, _colon, path in keys if by == "root"), folder)
        is_here = os.path.isdir(root) and Path(root) != Path.home()  # noqa: PTH112 (can't raise)
        if is_here and find_project(item.person, place) == item.project:
            return str(Path(root))
    return ""
