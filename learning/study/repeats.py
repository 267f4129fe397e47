"""What a person keeps saying: requests that recur across conversations. It needs no LLM."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Prefetch, Q, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from foundation.audit.actors import Actor
from foundation.audit.log import Action
from foundation.errors import ConflictError, NotFoundError
from foundation.jobs.models import Job, Queue
from foundation.jobs.queue import job
from foundation.people.directory import lock
from foundation.people.models import Person
from learning.review import decisions, proposals
from learning.review.drafts import Draft
from learning.review.kinds import kind_named
from learning.review.models import Evidence, Item, Scope
from learning.review.states import ENDED, LIVE, State
from learning.study import clusters, conf, sentences
from learning.study.models import Repeat, RepeatQuote, Sentences
from learning.study.sentences import Sentence

DISMISSED = Action("study.dismissed", gettext_lazy("Dismissed a repeated request"))
SOURCE = "study.repeats"

_LEAD_IN = re.compile(
    r"\A(?:(?:ok(?:ay)?|yeah|yes|hm+|also|and|now|so|please|let['’]?s)[\s,.]+)+", re.IGNORECASE
)


@dataclass(frozen=True)
class Listed:
    """``item`` is the live item that already rests on these words, if there is one."""

    repeat: Repeat
    quotes: list[RepeatQuote]
    item: Item | None

    @property
    def text(self) -> str:
        return " ".join(self.quotes[0].quote.split())

    @property
    def as_rule(self) -> str:
        """The same words, without those that only led into them."""
        text = _LEAD_IN.sub("", self.text) or self.text
        return text[0].upper() + text[1:] if text.partition(" ")[0].isalpha() else text


def is_outdated(person: Person) -> bool:
    ungrouped = Sentences.objects.filter(person=person, grouped=False)
    return ungrouped.exists() or sentences.unsplit(person).exists()


@job("study.repeats", gettext_lazy("Look for what keeps being said"), queue=Queue.EXTRACT)
def refresh(run: Job) -> str | None:
    """Run when someone looks, so that an import does not pay for it."""
    if (person := Person.objects.filter(pk=run.person_id).first()) is None:
        return None
    trouble = sentences.bring_up_to_date(person, run)
    ungrouped = Sentences.objects.filter(person=person, grouped=False)
    for project_id in set(ungrouped.values_list("conversation__project", flat=True)):
        _regroup(person, project_id)
    return trouble or None


def open_ones(repeats: QuerySet[Repeat]) -> QuerySet[Repeat]:
    """Most repeated first. One that was dismissed, or whose rule was turned down, is left out."""
    quotes = RepeatQuote.objects.select_related("turn", "conversation")
    return (
        repeats.filter(Q(settled=False) | Q(item__state__in=LIVE), conversation_count__gt=0)
        .select_related("project", "item__head")
        .prefetch_related(Prefetch("quotes", quotes))
        .order_by("-conversation_count", "pk")
    )


def listed(repeats: Sequence[Repeat]) -> list[Listed]:
    found = ((repeat, list(repeat.quotes.all())) for repeat in repeats)
    return [Listed(one, quotes, one.item or _item_on(quotes)) for one, quotes in found if quotes]


@transaction.atomic
def adopt(*, repeat: Repeat, kind: str, text: str, everywhere: bool, actor: Actor) -> Item:
    """The person has seen these words and this scope, so the rule is signed off as it is made.
    One that is flagged, or that would replace another, waits in the inbox instead."""
    repeat = _taken(repeat)
    quotes = list(repeat.quotes.select_related("turn", "conversation"))
    spec = kind_named(kind)
    draft = Draft(
        kind=kind,
        payload=spec.parse(text),
        source=SOURCE,
        citations=[quote.citation for quote in quotes],
        scope=Scope(project_id=None if everywhere else repeat.project_id),
        agent_id=quotes[0].conversation.agent_id if quotes else None,
    )
    proposed = proposals.propose(person=repeat.person, draft=draft, actor=actor)
    if (item := proposed.item) is None:
        raise NotFoundError(_("Those words have been erased."))
    Repeat.objects.filter(pk=repeat.pk).update(settled=True, item=item)
    is_plain = not spec.findings(draft.payload) and not item.replaces.exclude(state__in=ENDED)
    as_seen = (item.head.payload, item.scope) == (draft.payload, draft.scope)
    if item.state == State.PENDING and is_plain and as_seen:
        return decisions.approve(item=item, revision=item.head.number, actor=actor)
    return item


@transaction.atomic
def dismiss(*, repeat: Repeat, actor: Actor) -> None:
    repeat = _taken(repeat)
    Repeat.objects.filter(pk=repeat.pk).update(settled=True)
    DISMISSED.record(actor, person=repeat.person_id)


def _taken(repeat: Repeat) -> Repeat:
    lock(repeat.person_id)
    if fresh := Repeat.objects.filter(pk=repeat.pk, settled=False).first():
        return fresh
    raise ConflictError(_("That request has been dealt with already."))


def _item_on(quotes: list[RepeatQuote]) -> Item | None:
    cited = Evidence.objects.filter(turn__in=[q.turn_id for q in quotes], item__state__in=LIVE)
    spans = {quote.turn_id: quote for quote in quotes}
    counts = Counter(
        piece.item_id
        for piece in cited
        if piece.start < spans[piece.turn_id].end and spans[piece.turn_id].start < piece.end
    )
    best = [pk for pk, count in counts.most_common(1) if 3 * count >= len(spans)]
    return Item.objects.filter(pk__in=best).select_related("head").first()


def _regroup(person: Person, project_id: str | None) -> None:
    rows = Sentences.objects.filter(person=person, conversation__project=project_id)
    seen = list(rows.filter(grouped=False).values_list("pk", flat=True))
    said, vectors = sentences.latest(rows)
    groups = clusters.group(
        [sentence.text for sentence in said],
        vectors,
        [sentence.conversation for sentence in said],
        conf.REPEAT_CONVERSATIONS(),
    )
    with transaction.atomic():
        lock(person.pk)
        living = set(rows.values_list("conversation", flat=True))
        found = [[said[n] for n in own if said[n].conversation in living] for own in groups]
        _store(person, project_id, [own for own in found if own])
        Sentences.objects.filter(pk__in=seen).update(grouped=True)


def _store(person: Person, project_id: str | None, groups: list[list[Sentence]]) -> None:
    """A group is the earlier repeat with which it has the most in common, if that is half of
    either. So a link to one stays good, and what was settled stays settled as it grows."""
    repeats = Repeat.objects.filter(person=person, project=project_id)
    settled = set(repeats.filter(settled=True).values_list("pk", flat=True))
    quotes = RepeatQuote.objects.filter(repeat__in=repeats)
    was_in = {(turn, at): pk for pk, turn, at in quotes.values_list("repeat", "turn", "start")}
    sizes, kept = Counter(was_in.values()), set[str]()
    for own in groups:
        shared = Counter(filter(None, (was_in.get((one.turn, one.start)) for one in own)))
        same = [pk for pk, n in shared.most_common() if 2 * n >= min(len(own), sizes[pk])]
        if not settled.isdisjoint(same):
            continue
        pk = next((pk for pk in same if pk not in kept), None)
        count = len({one.conversation for one in own})
        repeat = Repeat(person=person, project_id=project_id, conversation_count=count)
        repeat.pk = pk or repeat.pk
        repeat.save()
        kept.add(repeat.pk)
        repeat.quotes.all().delete()
        RepeatQuote.objects.bulk_create(
            RepeatQuote(
                person=person,
                repeat=repeat,
                conversation_id=one.conversation,
                turn_id=one.turn,
                start=one.start,
                end=one.end,
                rank=rank,
            )
            for rank, one in enumerate(own)
        )
    repeats.filter(settled=False).exclude(pk__in=kept).delete()
