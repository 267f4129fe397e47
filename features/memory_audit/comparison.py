"""Compare audited entries with each other, with learned items, and with the conversations."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce

from conversations.models import StoredTurn
from conversations.store import in_batches
from conversations.tasks import command_of
from conversations.transcript import CallStatus, Origin, Turn
from conversations.turn_text import text_of
from features.memory_audit.kind import MemoryKind
from features.memory_audit.models import MemoryEntry, MemoryLink, Verdict
from foundation.people.directory import lock
from foundation.people.models import Person
from foundation.text.claims import read_claim
from foundation.text.compare import LONGEST_STATEMENT, Comparer, Relation
from foundation.text.patterns import regex
from foundation.text.sentences import sentences
from learning.review.models import Evidence, Item
from learning.review.states import ENDED

# Enough to show that a verdict does not rest on one remark.
QUOTES_PER_VERDICT = 5

_COMMAND = regex(r"`([a-z.][\w./-]* [^`\n]{1,100})`")
_MISSING = regex(
    r"command not found|[Mm]issing script|No rule to make target|no task \S+ found|unknown command"
)
_CODE = regex(r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)", re.DOTALL | re.MULTILINE)
_ASSERTS = regex(
    r"""[.!。]$|[\u3400-\u9fff]|^[^:]{1,40}:\s\S+$
    |(?:^|:\s)(?:always|never|do|don['’]?t|no|avoid|keep|write|run|indent|answer|reply|respond
    |commit|push|format|add|be|put|name|ask|limit|wrap|squash|rebase|deploy|target)\b
    |\b(?:is|are|has|must|should|(?:use|prefer|like|dislike|hate|want|live|work|require)s?)\b""",
    re.VERBOSE | re.IGNORECASE,
)
_QUOTED = regex(r'(?:said|says|asked|corrected|told me):? ["“]([^"”\n]{12,300})["”]')
_CLAUSE = regex(r"[^,;，；]{6,}")
_ABOUT_SELF = regex(r"\s*(?:(?:I|[Ww]e|[Mm]y|[Oo]ur)\b|我)")
_LONGEST_TYPED = 20_000
_CANDIDATES = 30


@dataclass(frozen=True, slots=True)
class _Claim:
    item: Item
    text: str
    is_whole: bool
    # False for a fragment, such as "Up to 3 Gbps", which is true or false only under its heading.
    asserts: bool


class _Index:
    """Finds the few claims that share most topics with a sentence, to spare comparing them all."""

    def __init__(self) -> None:
        self._claims: list[_Claim] = []
        self._holders: dict[object, list[int]] = defaultdict(list)
        self.comparer = Comparer()

    def add(self, claim: _Claim) -> None:
        for topic in self.comparer.topics(claim.text):
            self._holders[topic].append(len(self._claims))
        self._claims.append(claim)

    def related(self, text: str) -> Iterator[tuple[_Claim, Verdict]]:
        shared: Counter[int] = Counter()
        for topic in self.comparer.topics(text):
            shared.update(self._holders.get(topic, ()))
        for number, _ in shared.most_common(_CANDIDATES):
            claim = self._claims[number]
            relation = self.comparer.compare(claim.text, text)
            if relation is not Relation.UNRELATED:
                against = relation is Relation.CONTRADICTION
                yield claim, Verdict.CONTRADICTS if against else Verdict.AGREES


def compare_all(person: Person, alive: Callable[[], object]) -> None:
    """Replace the person's links. ``alive`` is called now and then during a long history."""
    audited = Q(pk__in=MemoryEntry.objects.filter(person=person).values("item"))
    items = Item.objects.filter(person=person).select_related("head").order_by("created_at", "pk")
    entries = list(items.filter(audited))
    index, links = _Index(), []
    for item in entries:
        links += _between_items(index, item, is_audited=True)
    for item in items.exclude(audited).exclude(state__in=ENDED) if entries else ():
        links += _between_items(index, item, is_audited=False)
    links += _same_documents(entries)
    turns = StoredTurn.objects.filter(person=person)
    heard = [*_in_conversations(turns, index, entries, alive), *_by_evidence(entries, links)]
    with transaction.atomic():
        lock(person.pk)
        MemoryLink.objects.filter(person=person).exclude(verdict=Verdict.PRECEDES).delete()
        MemoryLink.objects.bulk_create(_still_there(person, links + _few(heard)), batch_size=500)


def compare_some(
    person: Person, entries: list[Item], turns: QuerySet[StoredTurn], alive: Callable[[], object]
) -> None:
    """Add to these entries' links what the other items and these turns say of them."""
    ids = [item.pk for item in entries]
    others = Item.objects.filter(person=person).exclude(pk__in=ids).exclude(state__in=ENDED)
    index, links = _Index(), []
    for item in [*entries, *others.select_related("head")]:
        links += _between_items(index, item, is_audited=item.pk in ids)
    links += [*_in_conversations(turns, index, entries, alive), *_by_evidence(entries, links)]
    add_links(person, links)


@transaction.atomic
def add_links(person: Person, links: list[MemoryLink]) -> None:
    lock(person.pk)
    known = list(MemoryLink.objects.filter(person=person))
    pairs = {frozenset((link.item_id, link.other_id)) for link in known if link.other_id}
    fresh = [one for one in links if one.other_id and {one.item_id, one.other_id} not in pairs]
    quotes = _few(link for link in [*known, *links] if link.turn_id)
    fresh += [link for link in quotes if link._state.adding]
    MemoryLink.objects.bulk_create(_still_there(person, fresh), batch_size=500)


def _overlap(project: str | None, item: Item) -> bool:
    """Two projects may well have opposite rules."""
    return project is None or item.project_id in (None, project)


def _prose_of(item: Item) -> str:
    whole = item.spec.statement(item.head.payload) or item.head.text
    return "" if item.spec.is_document else _CODE.sub("", whole[:_LONGEST_TYPED]).strip()


def _claims_of(item: Item) -> list[_Claim]:
    """The whole statement and, where it has several sentences, each of them."""
    whole = _prose_of(item)
    parts = (span.of(whole) for span in sentences(whole))
    texts = dict.fromkeys([whole, *filter(_has_substance, parts)])
    return [
        _Claim(
            item,
            text,
            is_whole=text == whole and "```" not in item.head.text,
            asserts=item.kind != MemoryKind.name or bool(_ASSERTS.search(text)),
        )
        for text in texts
        if text and not text.endswith(":")
    ]


def _has_substance(sentence: str) -> bool:
    """Out of its context, a sentence of a word or two could be about anything."""
    return (
        len(sentence.split()) > 2
        or not sentence.isascii()
        or (sentence.endswith((".", "!")) and " " in sentence)
    )


def _between_items(index: _Index, item: Item, *, is_audited: bool) -> list[MemoryLink]:
    claims = _claims_of(item)
    found: dict[Item, Verdict] = {}
    for claim in claims:
        for other, verdict in index.related(claim.text):
            if verdict is Verdict.AGREES:
                # One shared sentence does not make two longer entries duplicates.
                if claim.is_whole and other.is_whole:
                    found.setdefault(other.item, verdict)
            elif claim.asserts and other.asserts and _overlap(item.project_id, other.item):
                found[other.item] = verdict
    for claim in claims if is_audited else ():
        index.add(claim)
    return [
        MemoryLink(person_id=item.person_id, item=other, other=item, verdict=verdict)
        for other, verdict in found.items()
    ]


def _same_documents(entries: list[Item]) -> Iterator[MemoryLink]:
    """Two versions of one file: an agent that has both installed picks either."""
    first: dict[tuple[str, str], Item] = {}
    for item in (each for each in entries if each.spec.is_document):
        twin = first.setdefault((item.kind, item.head.title), item)
        if twin is not item:
            yield MemoryLink(
                person_id=item.person_id, item=twin, other=item, verdict=Verdict.AGREES
            )


def _in_conversations(
    turns: QuerySet[StoredTurn], index: _Index, entries: list[Item], alive: Callable[[], object]
) -> Iterator[MemoryLink]:
    commands = _commands(entries)
    quoted = [(item, words) for item in entries for words in _QUOTED.findall(_prose_of(item))]
    wanted = Q(origin=Origin.TYPED)
    if commands:
        wanted |= Q(status__in=(CallStatus.OK, CallStatus.FAILED))
    turns = turns.filter(wanted) if entries else turns.none()
    order = turns.order_by("-conversation__last_at", "conversation", "-position")
    places = dict(order.values_list("pk", Coalesce("project", "conversation__project")))
    for batch in in_batches(list(places)):
        alive()
        # A comparer remembers every sentence that it has read.
        index.comparer = Comparer()
        rows = StoredTurn.objects.in_bulk(batch)
        for row in (rows[pk] for pk in batch if pk in rows):
            turn, project = row.value(), places[row.pk]
            judged = _ran(turn, commands, project) if turn.call else _said(turn, index, project)
            for item, verdict, start, end in [*_quoted_in(turn, quoted), *judged]:
                yield MemoryLink(
                    person_id=row.person_id,
                    item=item,
                    verdict=verdict,
                    turn_id=row.pk,
                    start=start,
                    end=end,
                )


def _quoted_in(
    turn: Turn, quoted: list[tuple[Item, str]]
) -> Iterator[tuple[Item, Verdict, int, int]]:
    """Agents quote the person in their notes. A quote that is found supports the note."""
    for item, words in quoted:
        if (start := turn.text.find(words)) >= 0:
            yield item, Verdict.AGREES, start, start + len(words)


def _said(
    turn: Turn, index: _Index, project: str | None
) -> Iterator[tuple[Item, Verdict, int, int]]:
    for span in sentences(turn.text[:_LONGEST_TYPED]):
        sentence = span.of(turn.text)
        if len(sentence) > LONGEST_STATEMENT or not _has_substance(sentence):
            continue
        parts = [(span.start, span.end)]
        if sentence.endswith(("?", "？")):
            # A question claims nothing, but "I live in Lisbon, so which vet is near?" does.
            clauses = list(_CLAUSE.finditer(turn.text, span.start, span.end))[:-1]
            parts = [clause.span() for clause in clauses if _ABOUT_SELF.match(clause[0])]
        for start, end in parts:
            for claim, verdict in index.related(turn.text[start:end]):
                if claim.asserts and _overlap(project, claim.item):
                    yield claim.item, verdict, start, end


def _commands(entries: list[Item]) -> dict[str, list[Item]]:
    """The commands that entries recommend. One that is named to forbid it is left out."""
    commands: dict[str, list[Item]] = defaultdict(list)
    for item in entries:
        for text in (claim.text for claim in _claims_of(item) if "`" in claim.text):
            for command in [] if read_claim(text).refused else _COMMAND.findall(text):
                commands[command].append(item)
    return commands


def _ran(
    turn: Turn, commands: dict[str, list[Item]], project: str | None
) -> Iterator[tuple[Item, Verdict, int, int]]:
    """A command that worked supports its entry. One that no longer exists contradicts it."""
    line = command_of(turn.call) if turn.call else None
    if not line or turn.call is None:
        return
    worked = turn.call.status is CallStatus.OK
    for command, items in commands.items():
        if command not in line or not re.search(
            rf"(?:^|[;&|]\s*){re.escape(command)}(?![^\s;])", line
        ):
            continue
        output = turn.call.output
        gone = _MISSING.search(output) and line.strip() == command
        start = text_of(turn).find(command)
        if (worked or gone) and start >= 0:
            verdict = Verdict.AGREES if worked else Verdict.CONTRADICTS
            for item in items:
                if item.project_id == project or (worked and _overlap(project, item)):
                    yield item, verdict, start, start + len(command)


def _by_evidence(entries: list[Item], links: list[MemoryLink]) -> Iterator[MemoryLink]:
    """A learned item's quotes also bear on the entries that it agrees or conflicts with."""
    bearing = defaultdict(list, {item.pk: [(item, Verdict.AGREES.value)] for item in entries})
    for link in links:
        bearing[str(link.other_id)].append((link.item, link.verdict))
    for batch in in_batches(list(bearing)):
        for piece in Evidence.objects.filter(item__in=batch, turn__origin=Origin.TYPED):
            for item, verdict in bearing[piece.item_id]:
                yield MemoryLink(
                    person_id=item.person_id,
                    item=item,
                    verdict=verdict,
                    turn_id=piece.turn_id,
                    start=piece.start,
                    end=piece.end,
                )


def _few(links: Iterable[MemoryLink]) -> list[MemoryLink]:
    kept: dict[tuple[str, str], dict[str | None, MemoryLink]] = defaultdict(dict)
    for link in links:
        if len(quotes := kept[link.item_id, link.verdict]) < QUOTES_PER_VERDICT:
            quotes.setdefault(link.turn_id, link)
    return [link for quotes in kept.values() for link in quotes.values()]


def _still_there(person: Person, links: list[MemoryLink]) -> list[MemoryLink]:
    """Items and conversations may have been erased while they were being compared."""
    there: set[str | None] = {
        None,
        *Item.objects.filter(person=person).values_list("pk", flat=True),
    }
    for batch in in_batches([link.turn_id for link in links if link.turn_id]):
        there.update(StoredTurn.objects.filter(pk__in=batch).values_list("pk", flat=True))
    return [link for link in links if {link.item_id, link.other_id, link.turn_id} <= there]
