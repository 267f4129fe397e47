"""What may be served to one person in one place, opened and packed once for each version."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from bridge.context import conf
from bridge.context.block import Block, Entry, Section, bullet, frame_size
from bridge.context.gist import Gist
from bridge.preferences import stores
from foundation.encryption.caches import PersonCache
from foundation.people.models import Person
from learning.review.models import Item, Scope
from learning.review.states import ENDED, State
from profiles.preferences.values import TYPE_LABELS
from profiles.statements.values import PreferenceType
from profiles.tags.actions import tags_in_effect

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

_PLACES_PER_PERSON = 16
# Their own apps choose among these for each request.
_ASKED_FOR = ("scenario", "methodology", "digest")

Versions = list[tuple[str, int]]


@dataclass(frozen=True)
class Candidate:
    """A skill or a lesson, which is served if it fits. ``local`` is for this project alone."""

    entry: Entry
    gist: Gist
    stale: bool
    local: bool
    role: str = ""


@dataclass(frozen=True)
class Stock:
    """``kinds`` names those of which anything is approved, so that the others need no query."""

    stable: Block
    skills: list[Candidate]
    lessons: list[Candidate]
    boosts: dict[str, float]
    kinds: frozenset[str]


@dataclass
class _Shelf:
    """A revision's text never changes, so its gist outlives the versions."""

    stocks: dict[Scope, tuple[Versions, Stock]] = field(default_factory=dict)

    def gists(self) -> dict[str, Gist]:
        return {
            each.entry.revision: each.gist
            for _versions, stock in list(self.stocks.values())
            for each in (*stock.skills, *stock.lessons)
        }


_shelves: PersonCache[_Shelf] = PersonCache(conf.CACHED_PEOPLE)


def stock_for(person: Person, scope: Scope) -> Stock:
    """The versions are read first and afresh, so a withdrawal in any process holds at once."""
    owners = Q(pk=person.pk) | Q(pool_of=scope.agent_id) if scope.agent_id else Q(pk=person.pk)
    versions = sorted(Person.objects.filter(owners).values_list("pk", "version"))
    shelf = _shelves.get(person.pk) or _shelves.put(person.pk, _Shelf())
    known = shelf.stocks.get(scope)
    if known and known[0] == versions:
        return known[1]
    stock = _take_stock(person, scope, shelf.gists())
    others = [pair for pair in list(shelf.stocks.items()) if pair[0] != scope]
    shelf.stocks = dict([*others[1 - _PLACES_PER_PERSON :], (scope, (versions, stock))])
    return stock


def forget_erased(item: Item) -> None:
    _shelves.drop(item.person_id)


def entry_of(item: Item, section: Section, why: "StrOrPromise", text: str = "") -> Entry:
    """Made from the approved revision alone."""
    assert item.approved is not None
    lines = bullet(text or item.approved.text)
    return Entry(section, lines, item.approved.title, why, item.pk, item.approved.pk)


def _take_stock(person: Person, scope: Scope, gists: dict[str, Gist]) -> Stock:
    reaching = Item.objects.reaching(person, scope)
    served: dict[str, list[Item]] = defaultdict(list)
    for item in sorted(reaching.served().exclude(kind__in=_ASKED_FOR), key=_rank):
        if item.approved and item.spec.reaches_agents(item.approved.payload):
            served[item.kind].append(item)
    approved = reaching.exclude(approved=None).exclude(state__in=ENDED)
    skills, lessons = served.pop("skill", []), served.pop("lesson", [])
    return Stock(
        stable=_stable_part(person, scope, served),
        skills=[_skill(item, gists) for item in skills],
        lessons=[_lesson(item, gists) for item in lessons],
        boosts=stores.boosts(person, scope),
        kinds=frozenset(approved.values_list("kind", flat=True).distinct()),
    )


def _rank(item: Item) -> tuple[object, ...]:
    """The order in which items get room: pinned, this project's, best supported, newest."""
    return (
        item.state == State.STALE,
        not item.pinned,
        item.project_id is None,
        -getattr(item.approved and item.approved.payload, "confidence", 1),
        -item.created_at.timestamp(),
        item.pk,
    )


def _stable_part(person: Person, scope: Scope, served: dict[str, list[Item]]) -> Block:
    """A kind that has no section of its own, such as a memory file's entry, is a way of working."""
    facts, preferences = served.pop("fact", []), served.pop("preference", [])
    memories = stores.style_memories(person, scope)
    profile = _tags(person, scope) + [entry_of(fact, Section.PROFILE, _("Fact")) for fact in facts]
    rules, style, habits = [], [], []
    for item in preferences:
        kind = item.approved.payload.type if item.approved else None
        if kind is PreferenceType.HARD_CONSTRAINT:
            rules.append(entry_of(item, Section.CONSTRAINTS, TYPE_LABELS[kind]))
        elif kind is PreferenceType.BEHAVIORAL:
            habits.append(entry_of(item, Section.HABITS, TYPE_LABELS[kind]))
        elif item.pk in memories:
            style.append(entry_of(item, Section.STYLE, _("Style memory"), memories[item.pk]))
    others = (item for name in sorted(served) for item in served[name])
    habits += [entry_of(item, Section.HABITS, item.spec.label) for item in others]
    kept = round(conf.CHARS() * conf.REQUEST_SHARE())
    profile_room = conf.PROFILE_CHARS() - frame_size([Section.PROFILE])
    block = Block(conf.CHARS()).adding(rules)
    block = block.adding(profile, min(profile_room, block.room - kept))
    block = block.adding(style, block.room - kept)
    return block.adding(habits, block.room - kept)


def _tags(person: Person, scope: Scope) -> list[Entry]:
    entries = []
    for name, tag in tags_in_effect(person, scope).items():
        text = f"{name}: {tag.value}"
        why = _("A tag, from a hard constraint") if tag.preference_id else _("A tag, set by hand")
        entries.append(Entry(Section.PROFILE, bullet(text), text, why))
    return entries


def _skill(item: Item, gists: dict[str, Gist]) -> Candidate:
    assert item.approved is not None
    skill = item.approved.payload
    summary = " ".join(f"{skill.name}: {skill.description}".split())
    named = entry_of(item, Section.SKILLS, "", f"{summary} (id {item.pk})")._replace(whole=False)
    body = skill.parsed.body.strip()
    # A published skill can be far larger than any block.
    if len(body) < conf.CHARS():
        entry = entry_of(item, Section.SKILLS, "", f"{summary}\n{body}")._replace(shorter=named)
    else:
        entry = named
    return _candidate(item, entry, gists, f"{skill.name.replace('-', ' ')}: {skill.description}")


def _lesson(item: Item, gists: dict[str, Gist]) -> Candidate:
    assert item.approved is not None
    candidate = _candidate(item, entry_of(item, Section.LESSONS, ""), gists, item.approved.text)
    return replace(candidate, role=item.approved.payload.role.casefold())


def _candidate(item: Item, entry: Entry, gists: dict[str, Gist], about: str) -> Candidate:
    gist = gists.get(entry.revision) or Gist(about)
    return Candidate(entry, gist, item.state == State.STALE, item.project_id is not None)
