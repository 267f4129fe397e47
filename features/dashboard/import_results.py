"""What came of an upload: how far it is, what it proposed, or why it proposed nothing."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from django.db.models import Count, QuerySet
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from conversations.models import Arrival, Conversation, Import
from conversations.uploads import run_import
from foundation.accounts.access import Viewer
from foundation.jobs.models import Job, JobState
from foundation.jobs.progress import Progress
from foundation.people.models import all_loops, learns_any
from learning.llm import configuration
from learning.review import inbox
from learning.review.extractors import SPOKEN
from learning.review.kinds import KINDS
from learning.review.models import Evidence, Item
from learning.review.proposals import WITHDRAWN
from learning.study import status, unread

_TITLES_SHOWN = 5
_TROUBLES_SHOWN = 3
# With fewer conversations than this, little has had the chance to happen twice.
_A_HISTORY = 20


class Reason(NamedTuple):
    text: str
    remedy: str = ""
    url: str = ""


@dataclass(eq=False)
class Result:
    """``files`` were sent together, and their jobs are one batch."""

    viewer: Viewer
    batch: str
    files: list[Import]

    @cached_property
    def rows(self) -> list[tuple[Import, Job | None]]:
        """Each file, with the job that failed to read it."""
        unread_files = [file.pk for file in self.files if not file.finished_at]
        jobs = Job.objects.filter(name=run_import.name, state=JobState.FAILED)
        failed = {job.arguments["id"]: job for job in jobs} if unread_files else {}
        return [(file, failed.get(file.pk)) for file in self.files]

    @property
    def is_reading(self) -> bool:
        return any(not (file.finished_at or failure) for file, failure in self.rows)

    @cached_property
    def learning(self) -> Progress:
        return Progress.of(self._jobs)

    @property
    def is_busy(self) -> bool:
        return self.is_reading or self.learning.is_busy

    @property
    def is_unattended(self) -> bool:
        return self.is_busy and Progress.of(Job.objects.filter(batch=self.batch)).unattended

    @property
    def troubles(self) -> list[Job]:
        tried = self._jobs.filter(state__in=[JobState.FAILED, JobState.QUEUED], attempts__gt=0)
        return list(self.viewer.visible(tried)[:_TROUBLES_SHOWN])

    @property
    def is_readable(self) -> bool:
        return any(file.report.get("readable") for file in self.files)

    @property
    def is_traced(self) -> bool:
        """An import by an older version did not note what it added."""
        return bool(self.files[0].batch)

    @property
    def inbox_url(self) -> str:
        return reverse("inbox", query={"import": self.batch} if self.is_traced else None)

    @cached_property
    def kinds(self) -> list[tuple[object, int]]:
        counts = self._waiting.order_by("kind").values_list("kind").annotate(Count("pk"))
        return [(KINDS[name].plural, count) for name, count in counts]

    @property
    def waiting(self) -> int:
        return sum(count for _kind, count in self.kinds)

    @property
    def best(self) -> QuerySet[Item]:
        return self._waiting.select_related(*inbox.ROW_RELATIONS)[:_TITLES_SHOWN]

    @cached_property
    def settled(self) -> int:
        """Items that it is evidence for, and that ask for no answer now."""
        return self._items.count() - self.waiting

    @property
    def reasons(self) -> list[Reason]:
        return list(self._reasons())

    def _reasons(self) -> Iterator[Reason]:
        added = self.viewer.visible(Arrival.conversations(self.batch))
        if not added.exists():
            had = sum(file.report.get("readable", 0) for file in self.files)
            yield Reason(
                ngettext(
                    "Its %d conversation was imported before, and has no new turn.",
                    "Its %d conversations were imported before, and have no new turn.",
                    had,
                )
                % had,
                _("Open the inbox"),
                reverse("inbox"),
            )
            return
        switches = _("Agents and targets"), reverse("agents")
        if added.filter(person__paused=True).exists():
            yield Reason(_("Learning is paused. Resuming catches up."), *switches)
        if idle := added.exclude(learns_any(*all_loops())).first():
            yield Reason(_("Learning is switched off for “%s”.") % idle.agent.name, *switches)
        if not (learned := added & unread.readable()).exists():
            if added.exclude(SPOKEN).exists():
                yield Reason(
                    _("A script ran these, so their prompts are not taken as your words."),
                    *switches,
                )
            return
        if language := status.language_notice(learned):
            yield Reason(language, _("Ways to a model"), reverse("study"))
        elif unread.among(learned).exists():
            yield Reason(
                _("The model has not read it yet.")
                if configuration.is_configured()
                else _(
                    "Rules find what you state outright. A model also finds what you only keep "
                    "asking for."
                ),
                _("Have a model study the history"),
                reverse("study"),
            )
        history = self.viewer.visible(
            Conversation.objects.filter(person__in=added.values("person"))
        )
        if (count := history[:_A_HISTORY].count()) < _A_HISTORY:
            yield Reason(
                ngettext(
                    "Most of what can be learned is what recurs, and there is only %d "
                    "conversation so far. More history would find more.",
                    "Most of what can be learned is what recurs, and there are only %d "
                    "conversations so far. More history would find more.",
                    count,
                )
                % count
            )
        else:
            yield Reason(
                _("Nothing new in it was stated outright, or recurred often enough."),
                _("See what you keep saying, with no model"),
                reverse("repeats"),
            )

    @property
    def _jobs(self) -> QuerySet[Job]:
        return Job.objects.filter(batch=self.batch).exclude(name=run_import.name)

    @property
    def _items(self) -> QuerySet[Item]:
        cited = Arrival.cited(Evidence.objects.all(), self.batch)
        items = Item.objects.filter(pk__in=cited.values("item")).exclude(state_reason=WITHDRAWN)
        return self.viewer.visible(items)

    @property
    def _waiting(self) -> QuerySet[Item]:
        return inbox.waiting(self._items)


def latest(viewer: Viewer, count: int) -> list[Result]:
    batches: dict[str, list[Import]] = defaultdict(list)
    for file in viewer.shown(Import.objects.order_by("-created_at")).iterator():
        if (batch := file.batch or file.pk) not in batches and len(batches) == count:
            break
        batches[batch].insert(0, file)
    return [Result(viewer, batch, files) for batch, files in batches.items()]
