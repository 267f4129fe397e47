"""Proposing a procedure as a skill, unless the person has it, had it or erased it."""

from collections.abc import Sequence

from django.db.models import Q
from django.utils.translation import gettext as _

from conversations.models import Conversation
from foundation.audit.actors import SYSTEM
from foundation.people.models import Person, Project
from learning.review import revisions
from learning.review.citations import Citation
from learning.review.drafts import Draft, Source
from learning.review.models import Item, Scope
from learning.review.states import ENDED, State
from learning.study import leftovers
from learning.study.tally import Tally
from skills import document
from skills.library.kind import KIND, Skill
from skills.library.models import ErasedSkill
from skills.mining import procedures, sequences, skill_text
from skills.mining.procedures import Procedure

SOURCE = "skills.steps"
_MAX_CITATIONS = 60


def propose_procedure(
    *,
    person: Person,
    procedure: Procedure,
    project: Project | None,
    agent_id: str | None,
    text: str = "",
    source: str = SOURCE,
) -> Item | None:
    """The item that now stands for the procedure. Raises ``ConflictError`` at the limit.

    ``text`` is a ``SKILL.md`` to use in place of the one that is written from the steps.
    """
    scope = Scope(project_id=project.pk if project else None)
    lookup = _lookup(person, scope, procedure.names)
    if ErasedSkill.objects.filter(person=person, lookup=lookup).exists():
        return None
    text = text or skill_text.write(procedure, project.name if project else "")
    citations = [Citation(turn) for _conversation, turn in procedure.evidence[-_MAX_CITATIONS:]]
    nearby = skills_in(person, scope)
    if twin := next((item for item in nearby if _stands_for(item, procedure)), None):
        return _bring_up_to_date(twin, procedure, text, citations)
    draft = Draft(
        kind=KIND,
        payload=Skill(
            source=_uniquely_named(text, nearby), synthesized=True, steps=procedure.names
        ),
        source=source,
        citations=citations,
        scope=scope,
        agent_id=agent_id,
        confidence=1 if procedure.asked else 0.9,
        summary=_summary(procedure, source),
    )
    return Tally(person, scope.project_id).add(draft).item


def skills_in(person: Person, scope: Scope) -> list[Item]:
    """A person's skills that apply in a place, in any state, those still in play first."""
    items = Item.objects.filter(
        Q(project=None) | Q(project=scope.project_id), person=person, kind=KIND
    )
    return sorted(items.select_related("head"), key=lambda item: item.state in ENDED)


def _stands_for(item: Item, procedure: Procedure) -> bool:
    skill: Skill = item.head.payload
    if procedure.asked:
        return skill.steps == procedure.names
    if skill.steps:
        return sequences.overlaps(procedure.names, skill.steps)
    return item.state not in ENDED and all(name in skill.source for name in procedure.names)


def _bring_up_to_date(item: Item, procedure: Procedure, text: str, cited: list[Citation]) -> Item:
    """New evidence is added. The text changes only while no person has had a hand in it."""
    skill: Skill = item.head.payload
    if item.state in ENDED or not sequences.contains(procedure.names, skill.steps or ("",)):
        return item
    untouched = item.source == SOURCE and not item.revisions.exclude(author=str(SYSTEM)).exists()
    longer = len(procedure.names) > len(skill.steps)
    if untouched and not procedure.asked and (longer or item.state == State.PENDING):
        renamed = (
            text if longer and item.state == State.PENDING else document.renamed(text, skill.name)
        )
        skill = Skill(source=renamed, synthesized=True, steps=procedure.names)
    reason = _("More conversations show how the procedure goes.")
    return revisions.revise(item=item, payload=skill, actor=SYSTEM, reason=reason, citations=cited)


def _uniquely_named(text: str, others: Sequence[Item]) -> str:
    """The name is also the folder's."""
    taken = {
        item.head.payload.name
        for item in others
        if item.state not in ENDED and item.head.payload.source != text
    }
    name = document.parse(text).name
    numbered = (f"{name[: document.MAX_NAME - 4]}-{number}" for number in range(2, len(taken) + 3))
    free = next(each for each in (name, *numbered) if each not in taken)
    return text if free == name else document.renamed(text, free)


def _summary(procedure: Procedure, source: str) -> str:
    if procedure.asked:
        return _("you asked to keep it")
    if source == Source.AGENT:
        return _("the agent reported that it keeps working")
    return _("the same steps keep working")


def _lookup(person: Person, scope: Scope, steps: Sequence[str]) -> str:
    return person.sealing_key().digest("skill", scope.project_id or "", *steps)


def remember_erasure(item: Item) -> None:
    # One that goes because its conversations were deleted may be learned again from others.
    if item.kind == KIND and item.head.payload.steps and item.evidence.exists():
        lookup = _lookup(item.person, item.scope, item.head.payload.steps)
        ErasedSkill.objects.create(person_id=item.person_id, lookup=lookup)


@leftovers.still_found(SOURCE)
def _is_still_found(item: Item) -> bool:
    cited = Conversation.objects.filter(pk__in=item.evidence.values("conversation"))
    found = procedures.find(each.transcript() for each in cited.order_by("started_at"))
    return any(_stands_for(item, procedure) for procedure in found)
