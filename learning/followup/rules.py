"""The rules that are followed for one person, each with the turns that a reader has cited."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from conversations.models import Conversation
from foundation.people.directory import lock
from foundation.people.models import Person
from learning.followup.models import Rule
from learning.review.kinds import KINDS
from learning.review.models import Evidence, Item
from learning.review.states import SERVED
from learning.study import clusters, sentences
from learning.study.instructions import Told
from learning.study.kinds import Studied, gist_of
from learning.study.models import KeptNote, NoteQuote

Piece = Evidence | NoteQuote

_LATEST_PROJECTS = 20
_LONGEST_LINE = 400
_SAME_LINE = 0.35
# Most of an instruction file describes the project, and to talk of that is not to repeat it.
_DEMANDS = re.compile(
    r"\b(?:always|never|must|should|do not|don['’]t|avoid|prefer|before|make sure|required)\b"
    r"|(?:^|[.:] )\W*(?:use|run|keep|write|add|ask|open|follow)\b|必须|不要|不得|禁止|总是|始终|请",
    re.IGNORECASE,
)


@dataclass
class Followed:
    rule: Rule
    text: str
    pieces: list[Piece] = field(default_factory=list)


def kinds() -> list[str]:
    return [name for name, kind in KINDS.items() if isinstance(kind, Studied) and kind.said_once]


def items_of(person_id: str) -> QuerySet[Item]:
    """A pool's items are left out: they are said by many people, each under a key of their own."""
    own = Item.objects.filter(person=person_id, person__pool_of=None)
    return own.filter(kind__in=kinds(), state__in=SERVED)


def is_followed(item: Item) -> bool:
    return item.is_served and item.kind in kinds() and not item.person.pool_of_id


def begin_following(item: Item) -> None:
    """Call this under the owner's lock. One that is followed already stays as it is."""
    approvals = item.revisions.values_list("approved_at", flat=True)
    since = min(filter(None, approvals), default=timezone.now())
    rule = Rule(person_id=item.person_id, item=item, since=since)
    Rule.objects.bulk_create([rule], ignore_conflicts=True)


def followed(person: Person, model: str) -> list[Followed]:
    """``model`` is the embedding model's name, or empty where there is none."""
    found = [*_items(person), *_lines(person, model)]
    for one in found:
        _embed(one, model)
    return found


def _items(person: Person) -> list[Followed]:
    items = items_of(person.pk)
    with transaction.atomic():
        lock(person.pk)
        for unfollowed in items.filter(rule=None):
            begin_following(unfollowed)
    pieces = defaultdict[str, list[Piece]](list)
    for piece in Evidence.objects.filter(item__in=items).select_related("turn"):
        pieces[piece.item_id].append(piece)
    rules = Rule.objects.filter(item__in=items).select_related("item__approved", "item__head")
    return [
        Followed(rule, gist_of(item.kind, item.current.payload), pieces[item.pk])
        for rule in rules.order_by("since", "pk")
        if (item := rule.item) and item.spec.reaches_agents(item.current.payload)
    ]


def _lines(person: Person, model: str) -> list[Followed]:
    """A line that has left the person's files takes its record with it."""
    places = (
        Conversation.objects.filter(person=person).values("project").annotate(at=Max("last_at"))
    )
    told = defaultdict[str, list[str | None]](list)
    for project_id in places.order_by("-at").values_list("project", flat=True)[:_LATEST_PROJECTS]:
        for line in Told(person.pk, project_id).entries:
            if len(line) <= _LONGEST_LINE and _DEMANDS.search(line):
                told[line].append(project_id)
    rows = Rule.objects.filter(person=person, item=None)
    known = {rule.line: rule for rule in rows}
    lines = {
        line: Followed(known.get(line) or Rule(person=person, line=line), line) for line in told
    }
    for one in lines.values():
        _embed(one, model)
    in_files = list(lines.values())
    for note in KeptNote.objects.filter(person=person, told=True):
        here = [one for one in in_files if note.project_id in told[one.text]]
        gist = gist_of(note.kind, note.payload)
        # A model may find it in a passage that no one line sums up. Its own words then stand in.
        line = _nearest(gist, here, model) or gist
        told[line].append(note.project_id)
        rule = known.get(line) or Rule(person=person, line=line)
        lines.setdefault(line, Followed(rule, line)).pieces += note.quotes.select_related("turn")
    _keep(person, lines.values(), told)
    return list(lines.values())


def _nearest(text: str, lines: Sequence[Followed], model: str) -> str:
    packed = [*(one.rule.vector for one in lines), sentences.vectors_of([text], model)]
    vectors = sentences.stacked([sentences.unpacked(one, 1) for one in packed])
    alike = clusters.similarities([*(one.text for one in lines), text], vectors, [len(lines)])[
        0, :-1
    ]
    return lines[int(alike.argmax())].text if alike.max(initial=0) >= _SAME_LINE else ""


@transaction.atomic
def _keep(person: Person, lines: Iterable[Followed], told: dict[str, list[str | None]]) -> None:
    lock(person.pk)
    stored = set(Rule.objects.filter(person=person, item=None).values_list("pk", flat=True))
    for one in lines:
        projects = list(dict.fromkeys(told[one.text]))
        if one.rule.pk not in stored or projects != one.rule.projects:
            one.rule.projects = projects
            one.rule.save()
        stored.discard(one.rule.pk)
    Rule.objects.filter(pk__in=stored).delete()


def _embed(one: Followed, model: str) -> None:
    rule = one.rule
    lookup = rule.sealing_key().digest("rule", model, one.text)
    if rule.lookup != lookup:
        rule.lookup, rule.vector = lookup, sentences.vectors_of([one.text], model)
        with transaction.atomic():
            lock(rule.person_id)
            if Rule.objects.filter(pk=rule.pk).exists():
                rule.save(update_fields=["lookup", "vector"])
