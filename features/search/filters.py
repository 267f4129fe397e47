"""Narrowing a search by agent, project, date, tool, error and outcome."""

from dataclasses import dataclass, replace
from datetime import date, datetime, time

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from conversations.models import Conversation
from features.search.models import Synopsis
from features.search.notes import Note
from foundation.errors import InvalidError
from foundation.people.models import Agent, Person, Project


class Outcome(models.TextChoices):
    SUCCESS = "success", gettext_lazy("Succeeded")
    FAILURE = "failure", gettext_lazy("Failed")
    UNKNOWN = "unknown", gettext_lazy("Not known")


_SUCCEEDED = {"success": True, "failure": False, "unknown": None}


@dataclass(frozen=True, kw_only=True)
class Filters:
    """Agents, projects and tools go by name, in any case. Both days are included."""

    agent: str = ""
    project: str = ""
    since: date | None = None
    until: date | None = None
    tool: str = ""
    errors: bool | None = None
    outcome: str = ""

    def __post_init__(self) -> None:
        if self.outcome not in ("", *_SUCCEEDED):
            raise InvalidError(_("The outcome must be success, failure or unknown."))
        if self.since and self.until and self.since > self.until:
            raise InvalidError(_("The first day is after the last. Swap them."))
        if any(day and not 1900 <= day.year <= 2999 for day in (self.since, self.until)):
            raise InvalidError(_("Give dates between the years 1900 and 2999."))
        if not (self.agent + self.project + self.tool).isprintable():
            raise InvalidError(_("Give names without control characters."))

    def __bool__(self) -> bool:
        return self != NO_FILTERS

    def allowed(self, person: Person, notes: dict[str, Note]) -> set[str]:
        """The ids of the conversations that pass, and the keys of the notes that do."""
        agents = list(Agent.objects.filter(name__iexact=self.agent)) if self.agent else []
        projects = self._projects(person)
        found = Conversation.objects.filter(person=person)
        if self.agent:
            found = found.filter(agent__in=agents)
        if self.project:
            found = found.filter(project__in=projects)
        found = self._narrowed(found)
        keys = self._using_tool(found) if self.tool else set(found.values_list("pk", flat=True))
        if replace(self, agent="", project=""):
            return keys
        return keys | {
            key
            for key, note in notes.items()
            if not self.agent or note.scope.agent_id in (None, *(agent.pk for agent in agents))
            if not self.project or note.scope.project_id in (None, *projects)
        }

    def _projects(self, person: Person) -> list[str]:
        if not self.project:
            return []
        wanted = self.project.casefold()
        projects = Project.objects.filter(person=person)
        return [
            each.pk
            for each in projects
            if wanted in (each.pk, each.name.casefold(), each.label.casefold())
        ]

    def _narrowed(self, found: models.QuerySet[Conversation]) -> models.QuerySet[Conversation]:
        zone = timezone.get_default_timezone()
        if self.since:
            found = found.filter(last_at__gte=datetime.combine(self.since, time.min, zone))
        if self.until:
            found = found.filter(started_at__lte=datetime.combine(self.until, time.max, zone))
        if self.errors is not None:
            found = found.exclude(tool_errors=0) if self.errors else found.filter(tool_errors=0)
        return found.filter(succeeded=_SUCCEEDED[self.outcome]) if self.outcome else found

    def _using_tool(self, found: models.QuerySet[Conversation]) -> set[str]:
        synopses = Synopsis.objects.filter(conversation__in=found.exclude(tool_calls=0))
        return {
            synopsis.conversation_id
            for synopsis in synopses.only("person", "conversation", "tools")
            if self.tool.casefold() in map(str.casefold, synopsis.tools)
        }


NO_FILTERS = Filters()
