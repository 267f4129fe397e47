"""The job that looks for skills, in the projects that have new conversations."""

from collections import Counter
from dataclasses import replace

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils.translation import gettext_lazy as _
from pydantic import TypeAdapter

from conversations.models import Conversation
from foundation.errors import ConflictError, InvalidError
from foundation.people.directory import lock
from foundation.people.models import Loop, Person, Project
from learning.review import extractors
from learning.review.extractors import Mining
from skills import conf
from skills.library.models import Trace
from skills.library.skill_proposals import propose_procedure
from skills.mining import procedures, skill_loads
from skills.mining.runs import Run, runs_of

_RUNS = TypeAdapter(list[Run])


@extractors.miner("skills.mine", _("Look for skills"), Loop.SKILLS)
def mine(mining: Mining) -> str | None:
    owner, conversations = mining.owner, mining.conversations
    unread = conversations.exclude(skill_trace__as_of=F("updated_at"))
    for conversation in unread.iterator():
        _trace(conversation)
    traces = Trace.objects.filter(conversation__in=conversations)
    if owner.pool_of_id:
        return _mine(owner, None, traces)
    places = traces.filter(mined=False).values_list("conversation__project", "conversation__agent")
    notes = []
    # Without a project, conversations belong together if they were with the same agent.
    for project, agent in {(project, None if project else agent) for project, agent in places}:
        together = traces.filter(conversation__project=project)
        together = together.filter(conversation__agent=agent) if agent else together
        new = list(together.filter(mined=False).values_list("pk", flat=True))
        if note := _mine(owner, Project.objects.filter(pk=project).first(), together):
            notes.append(note)
        else:
            for pk in new:
                Trace.objects.filter(pk=pk).update(mined=True)
    return " ".join(dict.fromkeys(notes)) or None


def _trace(conversation: Conversation) -> None:
    transcript = conversation.transcript()
    runs = _RUNS.dump_python(runs_of(transcript), mode="json", exclude_defaults=True)
    with transaction.atomic():
        lock(conversation.person_id)
        if Conversation.objects.filter(pk=conversation.pk).exists():
            Trace.objects.filter(conversation=conversation).delete()
            Trace.objects.create(
                person_id=conversation.person_id,
                conversation=conversation,
                as_of=conversation.updated_at,
                runs=runs,
                loads_skills=any(skill_loads.loads(transcript.turns)),
            )


def _mine(owner: Person, project: Project | None, traces: QuerySet[Trace]) -> str | None:
    """Says why, if something that was found could not be proposed."""
    latest = traces.annotate(agent=F("conversation__agent")).order_by(
        "-conversation__started_at", "-conversation"
    )
    runs: list[Run] = []
    agents: Counter[str] = Counter()
    for trace in reversed(list(latest[: conf.MINED_CONVERSATIONS()])):
        agents[trace.agent] += 1
        own = _RUNS.validate_python(trace.runs)
        if owner.pool_of_id:
            # Across people it is people who count, and one person's request decides nothing.
            runs += [replace(run, conversation=trace.person_id) for run in own if not run.asked]
        else:
            runs += [replace(run, conversation=trace.conversation_id) for run in own]
    note = None
    for procedure in procedures.mine(runs):
        try:
            agent_id = agents.most_common(1)[0][0]
            propose_procedure(person=owner, procedure=procedure, project=project, agent_id=agent_id)
        except (ConflictError, InvalidError) as error:
            note = str(error)
    return note


def after_blanking(conversation: Conversation) -> None:
    Trace.objects.filter(conversation=conversation).delete()


def after_merge(into: Project) -> None:
    Trace.objects.filter(conversation__project=into).update(mined=False)
    mine.enqueue(into.person_id)
