"""``serve`` is what the CLI, REST and MCP call. The Playground calls ``compose``, which records
nothing."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from django.utils.translation import gettext_lazy as _

from bridge.context import conf, selection, topics, usage_log
from bridge.context.block import Block, Entry, Section
from bridge.context.gist import Gist
from bridge.context.selection import Verdict
from bridge.context.servable import Stock, entry_of, stock_for
from features.dream.auto_release import recent_digests
from foundation.audit.actors import Actor
from foundation.people.models import Agent, Person
from learning.review.models import Item, Scope
from learning.trust import transitions, uses
from scenarios.context_entries import matching_scenarios, unmatched_scenarios
from scenarios.methodologies.selection import ranked_methodologies, unserved_methodologies

LONGEST_QUERY = 2000


@dataclass(frozen=True, kw_only=True)
class Request:
    """``conversation`` is the id that the agent will store it under. ``unproven`` asks for the
    methodologies that are still in quarantine, and ``role`` for that role's lessons."""

    person: Person | None
    agent: Agent | None = None
    project_id: str | None = None
    query: str = ""
    conversation: str = ""
    role: str = ""
    unproven: bool = False

    @property
    def scope(self) -> Scope:
        return Scope(self.agent.pk if self.agent else None, self.project_id)

    @cached_property
    def owner(self) -> Person | None:
        """Someone who is not known yet still gets what the agent has learned across people."""
        if self.person or not self.agent:
            return self.person
        return Person.objects.filter(pool_of=self.agent).first()

    def gist(self) -> Gist | None:
        query = self.query.strip()[:LONGEST_QUERY]
        return Gist(query) if query else None


@dataclass(frozen=True)
class Context:
    block: Block
    new_task: bool
    passed_over: list[Verdict] = field(default_factory=list)
    # Stale items that fit the request, which counts as a use of them.
    wanted_again: list[str] = field(default_factory=list)

    def json(self) -> dict[str, Any]:
        return {
            "text": self.block.text,
            "items": [entry.item for entry in self.block.entries if entry.item],
            "new_task": self.new_task,
            "left_out": [entry.item for entry in self.block.left_out if entry.item],
        }


def serve(request: Request, recipient: Actor) -> Context:
    person, gist = request.person, request.gist()
    if person is None:
        return _serve_stranger(request, recipient, gist)
    place, topic, new_task = "", None, False
    if gist:
        where = str(recipient), request.project_id or "", request.conversation
        place = usage_log.topic_id(person, *where)
        earlier = usage_log.last_topic(place)
        opens_conversation = bool(request.conversation) and earlier is None and not person.paused
        new_task = opens_conversation or topics.begins_task(gist, earlier)
        topic = (earlier if earlier and not new_task else topics.Topic()).after(gist)
    context = compose(request, gist, new_task=new_task)

    def record() -> None:
        if topic and not person.paused:
            usage_log.note_topic(person, place, topic)
        _note_use(person, request, recipient, context)

    if context.block.entries or topic:
        usage_log.in_passing(record)
    return context


def _serve_stranger(request: Request, recipient: Actor, gist: Gist | None) -> Context:
    """Only the agent's own items are recorded as served. Nothing of the request is kept."""
    context = compose(request, gist, new_task=bool(gist and topics.is_announced(gist.text)))
    if (owner := request.owner) and (entries := context.block.entries):
        usage_log.in_passing(lambda: usage_log.note_servings(owner, recipient, entries))
    return context


def _note_use(person: Person, request: Request, recipient: Actor, context: Context) -> None:
    entries = context.block.entries
    usage_log.note_servings(person, recipient, entries)
    if request.agent:
        uses.note_handout(
            person=person,
            agent=request.agent,
            # A skill that was only named has no part in how the conversation went.
            item_ids=[entry.item for entry in entries if entry.item and entry.whole],
            request=request.query[:LONGEST_QUERY].strip(),
            conversation=request.conversation,
        )
    if revived := [entry.item for entry in entries if entry.item in context.wanted_again]:
        for item in Item.objects.filter(pk__in=revived):
            transitions.revive(item)


def compose(request: Request, gist: Gist | None, *, new_task: bool) -> Context:
    """The same items and the same request always give the same block."""
    if request.owner is None:
        return Context(Block(conf.CHARS()), new_task)
    stock = stock_for(request.owner, request.scope)
    playbooks, their_skills = _playbooks(request, gist, stock)
    skills = selection.skills(stock, gist, their_skills)
    lessons = selection.lessons(stock, gist, request.role)
    rest = [
        lessons.taken,
        playbooks,
        _methodologies(request, gist, stock),
        _digests(request) if new_task and "digest" in stock.kinds else [],
    ]
    # Skills are long and have a short form, so they leave room for what comes after them.
    block = stock.stable
    wanted = len(_adding(block, rest).body) - len(block.body)
    block = block.adding(skills.taken, max(block.room - wanted, block.room // 3))
    return Context(
        _adding(block, rest),
        new_task,
        skills.passed_over + lessons.passed_over,
        skills.wanted_again + lessons.wanted_again,
    )


def passed_over(request: Request, context: Context) -> list[Entry]:
    """For a person who wonders why something is missing, the nearest first."""
    entries = [verdict.entry() for verdict in context.passed_over]
    if request.owner is not None:
        query, scope = request.query.strip()[:LONGEST_QUERY], request.scope
        boosts = stock_for(request.owner, scope).boosts
        misses = {
            Section.PLAYBOOKS: unmatched_scenarios(
                person=request.person, scope=scope, query=query, boosts=boosts
            ),
            Section.METHODOLOGIES: unserved_methodologies(
                person=request.person,
                scope=scope,
                query=query,
                role=request.role,
                unproven=request.unproven,
            ),
        }
        chosen = {entry.item for entry in (*context.block.entries, *context.block.left_out)}
        entries += [
            entry_of(miss.item, section, miss.why)._replace(score=miss.score)
            for section, found in misses.items()
            for miss in found
            if miss.item.pk not in chosen
        ]
    return sorted(entries, key=lambda entry: -(entry.score or 0))


def _adding(block: Block, sections: list[list[Entry]]) -> Block:
    for entries in filter(None, sections):
        block = block.adding(entries)
    return block


def _playbooks(request: Request, gist: Gist | None, stock: Stock) -> tuple[list[Entry], set[str]]:
    if gist is None or "scenario" not in stock.kinds:
        return [], set()
    matches = matching_scenarios(
        person=request.person,
        scope=request.scope,
        query=gist.text,
        boosts=stock.boosts,
        strict=request.agent.strict_playbooks if request.agent else True,
    )
    entries = [
        entry_of(match.item, Section.PLAYBOOKS, match.why, match.text)._replace(score=match.score)
        for match in matches
    ]
    return entries, {name for match in matches for name in match.skills}


def _methodologies(request: Request, gist: Gist | None, stock: Stock) -> list[Entry]:
    if "methodology" not in stock.kinds:
        return []
    ranked = ranked_methodologies(
        person=request.person,
        scope=request.scope,
        query=gist.text if gist else "",
        boosts=stock.boosts,
        role=request.role,
        unproven=request.unproven,
    )
    return [
        entry_of(rule.item, Section.METHODOLOGIES, rule.why, rule.text)._replace(score=rule.score)
        for rule in ranked[: conf.METHODOLOGIES()]
    ]


def _digests(request: Request) -> list[Entry]:
    why = _("A released digest, since this is a new task")
    digests = recent_digests(request.person, request.scope)
    return [entry_of(digest, Section.DIGESTS, why) for digest in digests]
