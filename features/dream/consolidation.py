"""Looking over a person's items together. Every finding is a proposal, and is made only once."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta

from django.db.models import Max
from django.utils import timezone

from features.dream import conf, llm
from features.dream.proposals import Proposer
from features.dream.reports import Log, Move
from foundation.errors import InvalidError
from foundation.people.models import Person
from foundation.text.compare import Comparer, Relation
from foundation.text.embeddings import EmbeddingUnavailableError, can_read, embed
from learning.llm.ask import LlmError
from learning.review.drafts import Source
from learning.review.kinds import plain_errors
from learning.review.models import Item, Scope
from learning.review.states import SERVED, Attention, State
from learning.study.withheld import is_withheld

_PASSING = re.compile(
    r"\b(?:for now|for today|for the moment|this time|just this once|right now|tonight|tomorrow"
    r"|this (?:morning|afternoon|evening|week))\b|暂时|这次|今晚|明天|这周",
    re.IGNORECASE,
)
_NOTES_AT_ONCE = 8


def consolidate(person: Person, log: Log) -> None:
    by_kind: dict[str, dict[Item, str]] = defaultdict(dict)
    proposer = Proposer(person, log)
    portable: dict[str, list[Item]] = defaultdict(list)
    for item in _candidates(person):
        if statement := item.spec.statement(item.head.payload):
            log.counts["items"] += 1
            if _is_noise(item):
                proposer.drop(Move.NOISE, item)
            else:
                by_kind[item.kind][item] = statement
        elif item.spec.is_portable(item.head.payload):
            log.counts["items"] += 1
            portable[item.fingerprint].append(item)
    for same in portable.values():
        _generalise(same, proposer)
    for statements in by_kind.values():
        _consolidate_kind(statements, proposer, log)


def _candidates(person: Person) -> list[Item]:
    """Leaves out the items that a proposal of an earlier run is still about."""
    live = Item.objects.filter(person=person, state__in=(State.PENDING, *SERVED), held=False)
    settled = live.exclude(attention__in=[Attention.RETIRE, Attention.CHANGED])
    items = settled.exclude(replacements__state=State.PENDING).select_related("head")
    return list(items.annotate(said_at=Max("evidence__conversation__last_at")).order_by("pk"))


def _said_at(item: Item) -> datetime:
    return getattr(item, "said_at", None) or item.head.created_at


def _is_noise(item: Item) -> bool:
    age = timezone.now() - max(item.created_at, _said_at(item))
    if age < timedelta(conf.NOISE_DAYS()) or item.conversation_count > 1 or _is_chosen(item):
        return False
    weak = item.state == State.PENDING and item.confidence < conf.NOISE_CONFIDENCE()
    return weak or bool(_PASSING.search(item.head.text))


def _is_chosen(item: Item) -> bool:
    return item.pinned or item.source == Source.HAND


def _worth(item: Item) -> tuple[object, ...]:
    """Of two that agree, the one to keep is approved, wider and fuller."""
    reach = (item.project_id is None) + (item.scope_agent_id is None)
    return item.is_served, reach, _is_chosen(item), len(item.head.text), item.support, item.pk


def _covers(wide: Item, narrow: Item) -> bool:
    return wide.project_id in (None, narrow.project_id) and (
        wide.scope_agent_id in (None, narrow.scope_agent_id)
    )


def _consolidate_kind(statements: dict[Item, str], proposer: Proposer, log: Log) -> None:
    items, texts = list(statements), list(statements.values())
    related = list(Comparer(embed).pairs(texts))
    pairs = [(first, second) for first, second, _ in related]
    try:
        pairs += similar_pairs(texts, conf.SIMILARITY(), conf.BATCH())
    except EmbeddingUnavailableError as error:
        log.trouble(error)
    clashing = [(items[a], items[b]) for a, b, how in related if how is Relation.CONTRADICTION]
    agreeing = [(a, b) for a, b, how in related if how is not Relation.CONTRADICTION]
    for pair in clashing:
        _resolve(pair, proposer)
    disputed = {item for pair in clashing for item in pair}
    for group in groups(agreeing):
        if disputed.isdisjoint(members := [items[index] for index in group]):
            _generalise(members, proposer)
    for first, second in agreeing:
        weaker, stronger = sorted((items[first], items[second]), key=_worth)
        if _covers(stronger, weaker):
            proposer.drop(Move.MERGE, weaker, in_favour_of=stronger)
    for group in groups(pairs):
        log.counts["groups"] += 1
        if log.use_llm:
            _ask_about([items[index] for index in group], proposer, log)


def _resolve(pair: Sequence[Item], proposer: Proposer) -> None:
    """The later word wins. A project's exception to a general rule is no conflict."""
    older, newer = sorted(pair, key=lambda item: (item.pinned, _said_at(item)))
    if older.scope == newer.scope and older.is_served and newer.is_served:
        proposer.drop(Move.CONFLICT, older, in_favour_of=newer)


def _generalise(group: list[Item], proposer: Proposer) -> None:
    projects = {item.project_id for item in group}
    agents = {item.scope_agent_id for item in group}
    if None not in projects and len(projects) >= conf.GENERAL_PROJECTS() and len(agents) == 1:
        best = max(group, key=_worth)
        proposer.replace(Move.GENERALISE, group, best.head.payload, Scope(agent_id=agents.pop()))


def _ask_about(group: list[Item], proposer: Proposer, log: Log) -> None:
    by_scope: dict[Scope, list[Item]] = defaultdict(list)
    for item in group:
        if proposer.is_free(item) and not item.pinned and not _rests_on_withheld(item):
            by_scope[item.scope].append(item)
    for items in by_scope.values():
        for start in range(0, len(items) - 1, _NOTES_AT_ONCE):
            batch = items[start : start + _NOTES_AT_ONCE]
            if proposer.were_shown(batch):
                continue
            try:
                advice = llm.advise([item.head.text for item in batch])
            except LlmError as error:
                log.use_llm = False
                log.trouble(error)
                return
            if advice:
                _follow(advice, [batch[index] for index in advice.notes], proposer)
            proposer.mark_shown(batch)


def _rests_on_withheld(item: Item) -> bool:
    return any(map(is_withheld, set(item.evidence.values_list("conversation", flat=True))))


def _follow(advice: llm.Advice, items: list[Item], proposer: Proposer) -> None:
    if advice.action == "conflict":
        _resolve(items[:2], proposer)
        return
    best = max(items, key=_worth)
    try:
        with plain_errors():
            payload = best.spec.edited(best.head.payload, advice.text)
    except InvalidError:
        return
    proposer.replace(Move(advice.action), items, payload, best.scope)


def similar_pairs(texts: Sequence[str], least: float, batch: int) -> Iterator[tuple[int, int]]:
    """Each batch is compared with all, so that no pair is missed for lying in two batches."""
    import numpy as np

    readable = [index for index, text in enumerate(texts) if can_read(text)]
    if len(readable) < 2:
        return
    starts = range(0, len(readable), batch)
    vectors = np.concatenate(
        [embed([texts[index] for index in readable[start : start + batch]]) for start in starts]
    )
    for start in starts:
        for row, column in np.argwhere(vectors[start : start + batch] @ vectors.T >= least):
            if start + row < column:
                yield readable[start + row], readable[column]


def groups(pairs: Iterable[tuple[int, int]]) -> list[list[int]]:
    """Each group is one statement and its direct neighbours, so no chain drifts off its subject."""
    neighbours: dict[int, set[int]] = defaultdict(set)
    for first, second in pairs:
        neighbours[first].add(second)
        neighbours[second].add(first)
    free, found = set(neighbours), []
    for centre in sorted(neighbours, key=lambda index: (-len(neighbours[index]), index)):
        if centre in free and (members := neighbours[centre] & free):
            found.append(sorted({centre, *members}))
            free -= {centre, *members}
    return found
