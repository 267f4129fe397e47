"""When a person's rules are looked for in their conversations."""

from django.db.models import Max
from django.utils.translation import gettext_lazy as _

from conversations import removal
from conversations.models import Conversation
from foundation.audit.actors import Actor
from foundation.jobs.models import Job, JobState, Queue
from foundation.jobs.queue import job
from foundation.people.models import Person, Project
from foundation.text import embeddings
from learning.followup import mentions, not_sticking, recurrences, rules
from learning.followup.models import Mention, Rule
from learning.review.conf import MINING_DELAY
from learning.review.models import Item
from learning.study import sentences, unread
from learning.study.packets import Packet


@job("followup.read", _("Look for rules that were said again"), queue=Queue.EXTRACT)
def read(run: Job) -> str | None:
    if (person := Person.objects.filter(pk=run.person_id, paused=False).first()) is None:
        return None
    trouble = sentences.bring_up_to_date(person, run)
    followed = rules.followed(person, "" if trouble else embeddings.MODEL())
    mentions.update(person, followed)
    not_sticking.check(person.pk, [one.rule.pk for one in followed])
    return trouble or None


def catch_up(person: Person) -> None:
    """For someone who looks. Until then, or until a rule is approved, an import pays nothing."""
    conversations = Conversation.objects.filter(person=person)
    changed = conversations.aggregate(at=Max("updated_at"))["at"]
    runs = Job.objects.filter(person=person, name=read.name)
    if changed and not person.paused and not runs.exclude(finished_at__lt=changed).exists():
        read.enqueue(person.pk)


def is_working(person_id: str) -> bool:
    unfinished = [JobState.QUEUED, JobState.RUNNING]
    return Job.objects.filter(person=person_id, name=read.name, state__in=unfinished).exists()


def soon(person_id: str) -> None:
    if rules.items_of(person_id).exists():
        read.enqueue(person_id, settle=MINING_DELAY())


def after_change(item: Item, was_served: bool) -> None:
    if not item.attention and rules.is_followed(item):
        rules.begin_following(item)
        if Conversation.objects.filter(person=item.person_id).exists():
            read.enqueue(item.person_id, settle=MINING_DELAY())


def after_study(person: Person, packet: Packet, strict: bool) -> None:
    if not strict:
        unread.advance(person.pk, packet.stretches, mentions.BY_MODEL)
    soon(person.pk)


def after_instructions(person_id: str) -> None:
    """The lines of a file that was taken away must not outlive it."""
    if (lines := Rule.objects.filter(person=person_id, item=None)).exists():
        lines.filter(person__paused=True).delete()
        read.enqueue(person_id)


def after_merge(into: Project) -> None:
    soon(into.person_id)


def with_conversation(conversation: Conversation, actor: Actor) -> None:
    _drop_lines(conversation)
    soon(conversation.person_id)


def with_quotes(conversation: Conversation) -> None:
    _drop_lines(conversation)
    for mention in Mention.objects.filter(conversation=conversation).select_related("turn"):
        if mention.error or removal.BLANK in mention.quote:
            mention.delete()
    soon(conversation.person_id)


def _drop_lines(conversation: Conversation) -> None:
    """A line that a model cited here may be in words that it took from this conversation."""
    recurrences.PRINTED.drop(conversation.person_id)
    cited = Mention.objects.filter(conversation=conversation, rule__item=None)
    if Rule.objects.filter(pk__in=cited.values("rule")).delete()[0]:
        read.enqueue(conversation.person_id)
