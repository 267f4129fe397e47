"""Fills an empty PostgreSQL installation with people, for ``benchmarks.load``.

Rows are sealed and indexed by the product's own code, but written with COPY. Conversations are
drawn from a few hundred scripts, so that each text is embedded and analysed only once.
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import timedelta
from random import Random

from django.db import connections, transaction
from django.db.models import Model
from django.utils import timezone

from conversations.models import Conversation, StoredTurn
from conversations.store import conversation_lookup
from conversations.transcript import Origin, Turn
from features.search.models import IndexVersion, Segment, Synopsis
from features.search.segments import Keywords, Vectors, texts_to_embed
from features.search.summary import summarize
from features.search.versions import model_tag
from foundation.accounts import users
from foundation.accounts.models import Role
from foundation.audit.actors import CLI
from foundation.encryption import master
from foundation.encryption.sealing import new_secret
from foundation.jobs.models import Job, JobState, Queue
from foundation.people import directory
from foundation.people.agents import ensure_agent
from foundation.people.models import Agent, Person
from foundation.text.embeddings import embed
from learning.review.changes import describe
from learning.review.kinds import kind_named
from learning.review.models import Evidence, Item, Revision
from learning.review.states import Attention, State

AGENTS, SCRIPTS, PEOPLE_AT_ONCE = 5, 300, 100
CONVERSATIONS, TURNS = 5, 20
VERBS = ("change", "cancel", "track", "return", "renew", "split")
THINGS = ("order", "invoice", "booking", "parcel", "plan", "voucher", "seat", "card")
REASONS = ("it came late", "the price went up", "I moved house", "the size is wrong")
# Each person's items, of which the last two wait in the inbox.
CLAIMS = (
    ("fact", "Lives in Lisbon"),
    ("fact", "Works as a nurse"),
    ("fact", "Has two children"),
    ("fact", "Speaks Portuguese"),
    ("preference", "Keep answers short"),
    ("fact", "Is vegetarian"),
    ("preference", "Never call by phone"),
)
APPROVED = 5


@dataclass(frozen=True)
class Script:
    turns: list[Turn]
    keywords: Keywords
    vectors: bytes
    summary: str


def populate(people: int) -> None:
    random = Random(0)
    agents = [ensure_agent(name=f"agent-{n}", actor=CLI, learn=True)[0] for n in range(AGENTS)]
    users.create_user(name="reviewer", role=Role.REVIEWER, agents=agents[:1])
    users.create_user(name="person-0", role=Role.MEMBER)
    scripts = _scripts(random)
    payloads = [kind_named(kind).parse(text) for kind, text in CLAIMS]
    for first in range(0, people, PEOPLE_AT_ONCE):
        rows: list[Model] = []
        for number in range(first, min(first + PEOPLE_AT_ONCE, people)):
            person, agent = _person(f"person-{number}"), agents[number % AGENTS]
            rows += [person, IndexVersion(person=person, number=1)]
            for place, script in enumerate(random.sample(scripts, CONVERSATIONS)):
                turns = _converse(rows, person, agent, f"c{place}", script, random)
            for place, payload in enumerate(payloads):
                item = Item(person=person, kind=CLAIMS[place][0], agent=agent)
                _propose(rows, item, payload.model_dump(mode="json"), turns[2 * place], random)
                if place < APPROVED:
                    item.state, item.attention, item.approved = State.ACTIVE, "", item.head
                    item.head.approved_by, item.head.approved_at = str(CLI), timezone.now()
        _copy(rows)
    with connections["default"].cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")


def _scripts(random: Random) -> list[Script]:
    talks = [[_turn(position, random) for position in range(TURNS)] for _ in range(SCRIPTS)]
    texts = {mark: text for turns in talks for mark, text in texts_to_embed(turns).items()}
    rows = dict(zip(texts, embed(list(texts.values())), strict=True))
    return [
        Script(
            turns,
            Keywords.of(turns, timezone.now()),
            bytes(Vectors.of({mark: rows[mark] for mark in texts_to_embed(turns)})),
            summarize(turns).text,
        )
        for turns in talks
    ]


def _turn(position: int, random: Random) -> Turn:
    verb, thing = random.choice(VERBS), random.choice(THINGS)
    if position % 2:
        return Turn("", Origin.AGENT, f"I can {verb} your {thing}. You will get an email about it.")
    return Turn("", Origin.TYPED, f"Please {verb} my {thing}, because {random.choice(REASONS)}.")


def _person(name: str) -> Person:
    person = Person(lookup=directory.lookup_of(name), identifier=name, version=1)
    person.wrapped_key = master.wrap(new_secret(), person.pk)
    return person


def _converse(
    rows: list[Model], person: Person, agent: Agent, name: str, script: Script, random: Random
) -> list[StoredTurn]:
    key, at = person.sealing_key(), timezone.now() - timedelta(days=90 * random.random())
    conversation = Conversation(
        person=person,
        agent=agent,
        lookup=conversation_lookup(person, agent, name),
        source_id=name,
        title=script.turns[0].text,
        format="signoff",
        started_at=at,
        last_at=at,
        updated_at=at,
        turn_count=TURNS,
        typed_turns=TURNS // 2,
    )
    own = {"person_id": person.pk, "conversation_id": conversation.pk}
    turns = [
        StoredTurn(
            **own,
            position=position,
            lookup=key.digest("turn", f"{name}/{position}"),
            origin=turn.origin.value,
            body={"text": turn.text},
        )
        for position, turn in enumerate(script.turns)
    ]
    passages = script.keywords.passages.copy()
    passages["turn_id"] = [turns[position].pk for position in passages["turn"]]
    passages["at"] = int(at.timestamp())
    segment = Segment(
        **own,
        version=1,
        settled=TURNS,
        model=model_tag(),
        lacks_vectors=False,
        keywords=bytes(replace(script.keywords, passages=passages)),
        vectors=script.vectors,
    )
    job = Job(person=person, name="search.embed", queue=Queue.EXTRACT, state=JobState.DONE)
    job.dedupe_key, job.finished_at = job.pk, timezone.now()
    rows += [conversation, *turns, segment, Synopsis(**own, text=script.summary), job]
    return turns


def _propose(rows: list[Model], item: Item, data: object, turn: StoredTurn, random: Random) -> None:
    own = {"person_id": item.person_id, "item_id": item.pk}
    item.head = Revision(**own, number=1, kind=item.kind, data=data, author="system:")
    item.head.project_id, item.head.scope_agent_id = item.project_id, item.scope_agent_id
    item.source, item.attention, item.conversation_count = "profile.rules", Attention.NEW, 1
    item.support = item.confidence = random.uniform(0.5, 1)
    describe(item)
    span = {"start": 0, "end": len(turn.body["text"])}
    evidence = Evidence(**own, conversation_id=turn.conversation_id, turn_id=turn.pk, **span)
    rows += [item, item.head, evidence]


def _copy(rows: list[Model]) -> None:
    connection = connections["default"]
    tables: dict[type[Model], list[Model]] = defaultdict(list)
    for row in rows:
        tables[type(row)].append(row)
    with transaction.atomic(), connection.cursor() as cursor:
        for model, table in tables.items():
            fields = model._meta.concrete_fields
            columns = ", ".join(f'"{field.column}"' for field in fields)
            with cursor.copy(f"COPY {model._meta.db_table} ({columns}) FROM STDIN") as copy:
                for row in table:
                    copy.write_row(
                        [f.get_db_prep_save(f.pre_save(row, True), connection) for f in fields]
                    )
