"""What a person keeps saying: requests that recur across conversations. It needs no LLM."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.db import transaction
from django.db.models import F, Prefetch, Q, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from learning.audit.actors import Actor
from learning.audit.log import Action
from learning.conversations.models import Conversation
from learning.conversations.transcript import Origin
from learning.errors import ConflictError, NotFoundError
from learning.jobs.models import Job, Queue
from learning.jobs.queue import job
from learning.people.directory import lock
from learning.people.models import Person
from learning.review import decisions, proposing
from learning.review.kinds import kind_named
from learning.review.models import Evidence, Item, Scope
from learning.review.proposing import Draft
from learning.review.states import ENDED, LIVE, State
from learning.study import clusters, conf, unread
from learning.study.likeness import spelled_out
from learning.study.models import Repeat, RepeatQuote, Sentences
from learning.text import embeddings
from learning.text.prose import Prose
from learning.text.served import without_served

DISMISSED = Action("study.dismissed", gettext_lazy("Dismissed a repeated request"))
SOURCE = "study.repeats"

_LEAD_IN = re.compile(
    r"\A(?:(?:ok(?:ay)?|yeah|yes|hm+|also|and|now|so|please|let['’]?s)[\s,.]+)+", re.IGNORECASE
)


class _Sentence(NamedTuple):
    conversation: str
    turn: str
    start: int
    end: int
    text: str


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
    return ungrouped.exists() or _unsplit(person).exists()


@job("study.repeats", gettext_lazy("Look for what keeps being said"), queue=Queue.EXTRACT)
def refresh(run: Job) -> str | None:
    """Run when someone looks, so that an import does not pay for it."""
    if (person := Person.objects.filter(pk=run.person_id).first()) is None:
        return None
    trouble = ""
    try:
        embeddings.embed([])
    except embeddings.EmbeddingUnavailableError as error:
        trouble = _("%s Meanwhile requests are compared by their words alone.") % error
    model = "" if trouble else embeddings.MODEL()
    if model:
        Sentences.objects.filter(person=person).exclude(model=model).delete()
    waiting = list(_unsplit(person))
    for done, conversation in enumerate(waiting):
        run.progress(done, len(waiting))
        _split(conversation, model)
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
    proposed = proposing.propose(person=repeat.person, draft=draft, actor=actor)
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


def _unsplit(person: Person) -> QuerySet[Conversation]:
    spoken = unread.readable().filter(person=person, typed_turns__gt=0)
    return spoken.exclude(sentences__typed_turns=F("typed_turns"))


def _split(conversation: Conversation, model: str) -> None:
    import numpy as np

    typed, prose = conversation.turns.filter(origin=Origin.TYPED).order_by("position"), Prose()
    bodies = {row.pk: row.body["text"] for row in typed}
    spans = [
        (pk, *span, span.of(text))
        for pk, text in bodies.items()
        for span in clusters.requests_in(without_served(text), prose)
    ]
    texts = [spelled_out(text) for *_place, text in spans]
    vectors = embeddings.embed(texts) if model else np.zeros((len(texts), 0))
    vectors[[not embeddings.can_read(text) for text in texts]] = 0
    with transaction.atomic():
        lock(conversation.person_id)
        # Words that were erased meanwhile must not be stored again.
        if bodies and bodies.items() <= {row.pk: row.body["text"] for row in typed.all()}.items():
            Sentences.objects.filter(conversation=conversation).delete()
            Sentences.objects.create(
                person_id=conversation.person_id,
                conversation=conversation,
                typed_turns=conversation.typed_turns,
                model=model,
                spans=spans,
                vectors=vectors.astype(np.float16).tobytes(),
            )


def _regroup(person: Person, project_id: str | None) -> None:
    import numpy as np

    rows = Sentences.objects.filter(person=person, conversation__project=project_id)
    seen = list(rows.filter(grouped=False).values_list("pk", flat=True))
    sentences: list[_Sentence] = []
    blocks = []
    for row in rows.order_by("-conversation__started_at", "conversation").iterator():
        own = [_Sentence(row.conversation_id, *span) for span in row.spans]
        if own and (room := conf.REPEAT_SENTENCES() - len(sentences)) > 0:
            sentences += own[-room:]
            blocks.append(np.frombuffer(row.vectors, np.float16).reshape(len(own), -1)[-room:])
    width = max((block.shape[1] for block in blocks), default=0)
    padded = [np.pad(block, ((0, 0), (0, width - block.shape[1]))) for block in blocks]
    groups = clusters.group(
        [sentence.text for sentence in sentences],
        np.concatenate([np.zeros((0, width)), *padded], dtype=np.float32),
        [sentence.conversation for sentence in sentences],
        conf.REPEAT_CONVERSATIONS(),
    )
    with transaction.atomic():
        lock(person.pk)
        living = set(rows.values_list("conversation", flat=True))
        found = [
            [sentences[n] for n in own if sentences[n].conversation in living] for own in groups
        ]
        _store(person, project_id, [own for own in found if own])
        Sentences.objects.filter(pk__in=seen).update(grouped=True)


def _store(person: Person, project_id: str | None, groups: list[list[_Sentence]]) -> None:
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
