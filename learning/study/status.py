"""Where a study stands, for pages and commands."""

from dataclasses import dataclass

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from conversations.models import Conversation, StoredTurn
from conversations.transcript import Origin
from foundation.errors import SetupError
from foundation.jobs.models import Job, JobState
from foundation.text.language import rules_can_read
from learning.llm import configuration
from learning.study import backlog, jobs, sizes, unread
from learning.study.unread import Estimate

_SAMPLED_TURNS = 60
_SAMPLED_CHARS = 400


@dataclass(frozen=True)
class Status:
    """``left`` is what no model has read. ``trouble`` is why the model's reading has stopped."""

    total: int
    left: Estimate
    days: int
    is_reading: bool
    trouble: str

    @property
    def read(self) -> int:
        return self.total - self.left.conversations


def of(conversations: QuerySet[Conversation], *, again: bool = False) -> Status:
    readable = unread.readable().filter(pk__in=conversations.values("pk"))
    own = Job.objects.filter(name=jobs.read.name, person__in=readable.values("person"))
    unfinished = list(own.exclude(state=JobState.DONE).order_by("-created_at")[:20])
    trouble = next((job.note for job in unfinished if job.state != JobState.RUNNING), "")
    try:
        size = sizes.for_model() if configuration.is_configured() else sizes.for_agent()
        left = unread.estimate(readable, size, again)
    except SetupError as error:
        left, trouble = Estimate(unread.among(readable).count()), str(error)
    is_reading = not trouble and any(job.state != JobState.FAILED for job in unfinished)
    return Status(readable.count(), left, backlog.days_for(left), is_reading, trouble)


def language_notice(conversations: QuerySet[Conversation]) -> str:
    """Said where a fair part of what is unread is in a language that only a model can read."""
    typed = StoredTurn.objects.filter(
        origin=Origin.TYPED, conversation__in=unread.among(conversations).values("pk")
    )
    latest = typed.order_by("-conversation__updated_at")[:_SAMPLED_TURNS]
    readable = [rules_can_read(row.body["text"][:_SAMPLED_CHARS]) for row in latest]
    if not readable or 3 * readable.count(False) < len(readable):
        return ""
    return _(
        "Without a model, Signoff reads only English and Chinese. Some of this is in another "
        "language, which needs a model."
    )
