"""The job that looks for skills, in the projects that have new conversations."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from django.db.models import F, QuerySet
from django.utils.translation import gettext_lazy as _
from pydantic import TypeAdapter

from conversations.models import Conversation
from conversations.store import in_batches
from foundation.encryption.keys import ErasedError
from foundation.errors import ConflictError, InvalidError
from foundation.people.models import Person, Project
from learning.review import extractors
from learning.review.extractors import Mining
from learning.review.readings import Reading, Sitting, portions, save_cursors, unchanged
from learning.study.jobs import take_over
from skills import conf, loops
from skills.library.models import Trace
from skills.library.skill_proposals import propose_procedure
from skills.mining import procedures, skill_loads
from skills.mining.runs import Run, looks_back, runs_of

_CURSOR = "skills.traces"
_RUNS = TypeAdapter(list[Run])


@extractors.miner("skills.mine", _("Look for skills"), loops.SKILLS)
def mine(mining: Mining) -> str | None:
    owner, conversations = mining.owner, mining.conversations
    unread = conversations.exclude(skill_trace__as_of=F("updated_at"))
    for portion in portions(unread.select_related("agent")):
        with suppress(ErasedError):
            _trace(Sitting(mining.job, portion, [_CURSOR]).readings(_CURSOR))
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
            for batch in in_batches(new):
                Trace.objects.filter(pk__in=batch).update(mined=True)
    return " ".join(dict.fromkeys(notes)) or None


def _trace(readings: Sequence[Reading]) -> None:
    conversations = [one.conversation for one in readings]
    stored = Trace.objects.filter(conversation__in=conversations)
    earlier = {trace.conversation_id: trace for trace in stored}
    traces = [_continued(earlier.get(one.conversation.pk), one) for one in readings]
    with unchanged(conversations[0].person_id, conversations) as kept:
        Trace.objects.filter(conversation__in=kept).delete()
        Trace.objects.bulk_create(trace for trace in traces if trace.conversation_id in kept)
        save_cursors(readings, kept)


# While their turns are open anyway. The miner reads only those that this has not come to.
extractors.extractor_of_many(_CURSOR, _("Look for skills"), loops.SKILLS)(_trace)


def _continued(earlier: Trace | None, reading: Reading) -> Trace:
    if earlier is None or looks_back(reading.window()):
        reading.bookmark = {}
    conversation, window = reading.conversation, reading.window()
    before = earlier if earlier and window.start else Trace()
    runs = runs_of(conversation.transcript(()), window)
    reading.advance(window=window.next())
    return Trace(
        person_id=conversation.person_id,
        conversation=conversation,
        as_of=conversation.updated_at,
        runs=[run for run in before.runs if run.get("start", 0) < window.start]
        + _RUNS.dump_python(runs, mode="json", exclude_defaults=True),
        loads_skills=before.loads_skills or any(skill_loads.loads(window.turns)),
    )


def _mine(owner: Person, project: Project | None, traces: QuerySet[Trace]) -> str | None:
    """Says why, if something that was found could not be proposed."""
    latest = traces.annotate(agent=F("conversation__agent")).order_by(
        "-conversation__started_at", "-conversation"
    )
    runs: list[Run] = []
    agents: Counter[str] = Counter()
    mined = list(latest[: conf.MINED_CONVERSATIONS()])
    may_recur = len(mined) >= conf.MIN_CONVERSATIONS()
    for trace in reversed(mined):
        agents[trace.agent] += 1
        own = _RUNS.validate_python([run for run in trace.runs if may_recur or "asked" in run])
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


take_over("skills.llm")
