"""One of everything that a route can name, all of it Ana's, and everyone who might ask for it.

Ana talks to the agents `support` and `clinic`, and Bob to `sales`.
"""

from datetime import timedelta
from pathlib import Path
from unittest.mock import patch

import time_machine
from django.contrib.auth.models import User
from django.utils import timezone

from bridge.connect import connections
from bridge.connect.registration import host_named
from bridge.guards.kind import Guard
from bridge.guards.models import Stop
from bridge.guards.proposals import propose_guard
from bridge.targets import actions
from bridge.targets.models import Cleanup, Delivery
from conversations.models import Import
from features.curator import curation
from features.dream.models import Phase, Report
from features.memory_audit.models import MemorySource
from features.portal.links import new_portal_link
from foundation.accounts import links, users
from foundation.accounts.models import Role
from foundation.audit.actors import CLI
from foundation.jobs import batches
from foundation.jobs.models import Job, JobState
from foundation.notify.models import Channel
from foundation.people import agents, directory
from foundation.people.models import Receipt
from foundation.tokens.actions import create_token
from foundation.tokens.models import Token
from learning.followup.models import Mention, Rule
from learning.review.citations import Citation
from learning.review.drafts import Draft
from learning.review.kinds import kind_named
from learning.review.models import EVERYWHERE, Item, Scope
from learning.review.proposals import Source, propose
from learning.review.states import State
from learning.study.models import InstructionFile, KeptNote, Repeat, RepeatQuote
from scenarios.models import Matched, Request, RoleDecision, Stage
from scenarios.reflection.role_decisions import record_decision
from tests.helpers import approve, shell, store_conversation

# In all that Ana told `support`; in all that she told only `clinic`; in all that is not approved.
# They are long so that no random id or token spells one.
HERS, ELSEWHERE, UNAPPROVED = "hummingbird", "hippopotamus", "caterpillar"
# Stands beside those words, and must never reach a page as markup.
MARKUP = "<u>"
RULE = f"Buy {HERS} shares after a dip.\nCondition: dip > 1\nPrediction: gain > 0"
SCENARIO = (
    "description: Feed the {word}\nkeywords: [feed]\nexamples: [feed it]\nplaybook: [Fetch hay.]\n"
)


class World:
    """``ids`` fills the placeholders of the table. ``users`` and ``tokens`` are by caller."""

    def __init__(self, home: Path):
        self.home, self.ids = home, {"home": str(home)}
        with batches.batch() as jobs:
            self._people()
            self._conversations()
            self._items()
            self._files()
            jobs.adopt_orphans()
            jobs.finish()
            assert not list(jobs.troubles())
            self._records()
            self._guards()
        self._credentials()

    def _keep(self, **rows):
        self.ids |= {name: str(row.pk) for name, row in rows.items()}

    def _people(self):
        self.support, self.clinic, self.sales = (
            agents.ensure_agent(name=name, actor=CLI)[0] for name in ("support", "clinic", "sales")
        )
        agents.set_switches(agent=self.support, switches={"pooling": True}, actor=CLI)
        self.ana, self.bob = directory.ensure_person("ana"), directory.ensure_person("bob")
        directory.ensure_person("demo")
        self.users = {
            "admin": links.owner(),
            "reviewer": users.create_user(name="rae", role=Role.REVIEWER, agents=[self.support]),
            "other reviewer": users.create_user(
                name="sam", role=Role.REVIEWER, agents=[self.sales]
            ),
            "owner": users.create_user(name="ana", role=Role.MEMBER),
            "auditor": users.create_user(name="aud", role=Role.AUDITOR),
            "other person": users.create_user(name="bob", role=Role.MEMBER),
        }
        self._keep(ana=self.ana, support=self.support, clinic=self.clinic, user=self.users["owner"])

    def _conversations(self):
        self.talk = store_conversation(
            [f"My pet is a {MARKUP}{HERS}."], self.ana, self.support, project=f"{MARKUP}shop"
        )
        self.private = store_conversation(
            [f"My pet bit a {MARKUP}{ELSEWHERE}."], self.ana, self.clinic, project="ward"
        )
        store_conversation(["My pet is a cat."], self.bob, self.sales)
        self._keep(talk=self.talk, private_talk=self.private)
        self._keep(project=self.talk.project, private_project=self.private.project)

    def _item(self, kind, text, *, private=False, owner=None, replaces=()):
        """All that `support` learned was said again to `clinic`, which adds to its evidence."""
        said = [self.private] if private else [self.talk, self.private]
        turns = [] if owner else [talk.read_turns()[0] for talk in said]
        draft = Draft(
            kind=kind,
            payload=kind_named(kind).parse(text),
            source=Source.AGENT,
            citations=[Citation(turn.id, turn.text) for turn in turns],
            scope=Scope(self.clinic.pk) if private else EVERYWHERE,
            agent_id=(self.sales if owner else said[0].agent).pk,
            replaces=replaces,
        )
        return propose(person=owner or self.ana, draft=draft).item

    def _items(self):
        private = self._item("fact", f"Was bitten by a {MARKUP}{ELSEWHERE}", private=True)
        waiting = self._item("fact", f"Paints a {MARKUP}{HERS} {UNAPPROVED}", replaces=[private])
        Item.objects.filter(pk=waiting.pk).update(similar_to=private)
        self.fact = approve(self._item("fact", f"Keeps a {MARKUP}{HERS}"))
        self.scenario = approve(self._item("scenario", SCENARIO.format(word=HERS)))
        approve(self._item("skill", f"Calm the {ELSEWHERE} first.", private=True))
        self.ids["category"] = self.fact.facet
        self._keep(
            private=private,
            waiting=waiting,
            fact=self.fact,
            scenario=self.scenario,
            preference=approve(self._item("preference", f"Never mock the {MARKUP}{HERS}")),
            skill=approve(self._item("skill", f"Groom a {MARKUP}{HERS} with a soft brush.")),
            lesson=approve(self._item("lesson", f"Feed the {MARKUP}{HERS} before noon.")),
            rule=approve(self._item("methodology", RULE)),
            bobs=self._item("fact", "Keeps a cat", owner=self.bob),
        )

    def _files(self):
        notes = self.home / "notes.md"
        notes.write_text(f"My own note on the {ELSEWHERE}.\n")
        common = {"person": self.ana, "actor": CLI}
        self.target, _new = actions.add_target(
            type="markdown", location=str(notes), agent=self.clinic, **common
        )
        self.shared, _new = actions.add_target(
            type="openclaw", location=str(self.home / "desk"), agent=self.support, **common
        )
        history = self.home / ".codex" / "sessions"
        history.mkdir(parents=True)
        plan = connections.plan_connection(host=host_named("codex"), identifier="ana")
        self._keep(connection=connections.connect(plan=plan, actor=CLI))
        self._keep(private_target=self.target, target=self.shared)

    def _records(self):
        (self.home / ".codex" / "sessions" / "rollout-1.jsonl").write_text("{}\n")
        hers, note = {"person": self.ana}, f"{MARKUP}{HERS} {ELSEWHERE}"
        with patch.object(curation, "_due_state", return_value=State.STALE):
            run = curation.curate(actor=CLI, **hers)
        turn = self.private.turns.get()
        asked = Request.objects.create(conversation=self.private, turn=turn, gist=note, **hers)
        Matched.objects.create(item=self.scenario, request=asked, **hers)
        Import.objects.create(label=note, finished_at=timezone.now(), **hers)
        repeat = Repeat.objects.create(conversation_count=2, **hers)
        said = {"conversation": self.talk, "turn": self.talk.turns.get(), "start": 0, "end": 200}
        RepeatQuote.objects.create(repeat=repeat, rank=0, **said, **hers)
        KeptNote.objects.create(kind="lesson", data={"lesson": note}, **hers)
        given = InstructionFile.objects.create(name=note, text=note, **hers)
        self._keep(repeat=repeat, instructions=given)
        line = Rule.objects.create(line=note, **hers)
        Mention.objects.create(rule=line, **said, **hers)
        self._keep(
            line=line,
            mention=Mention.objects.get(rule__item=self.ids["preference"], conversation=self.talk),
        )
        decision, reported = (
            record_decision(
                role="vet",
                text=f"Treat the {MARKUP}{HERS}",
                reasoning="It limps.",
                agent=self.support,
                actor=CLI,
                **hers,
            )
            for _ in range(2)
        )
        RoleDecision.objects.filter(pk=reported.pk).update(stage=Stage.ASKING)
        receipt = Receipt.objects.create(person_ref="gone")
        deliveries = Delivery.objects.filter(item_ref=self.fact.pk)
        self._keep(
            run=run,
            decision=decision,
            reported=reported,
            receipt=receipt,
            delivery=deliveries.get(target=self.shared),
            private_delivery=deliveries.get(target=self.target),
            job=Job.objects.create(
                name="dream.now", queue="default", state=JobState.FAILED, note=note, **hers
            ),
            report=Report.objects.create(phase=Phase.values[0], troubles=[note], **hers),
            source=MemorySource.objects.create(path=str(self.home / f"{HERS}.md"), **hers),
            cleanup=Cleanup.objects.create(receipt=receipt, details={}, label="A file"),
            channel=Channel.objects.create(url="json://hooks.invalid/old", service="JSON"),
        )

    def _guards(self):
        rule = Item.objects.get(pk=self.ids["preference"])
        guard = approve(propose_guard(rule=rule, guard=Guard.of("", command="mock"), actor=CLI))
        for agent, word in ((self.support, HERS), (self.clinic, ELSEWHERE)):
            call = f"mock '{MARKUP}{word}'"
            store_conversation([shell(call)], self.ana, agent)
            Stop.objects.create(
                person=self.ana, guard=guard, agent=agent, at=timezone.now(), call=call
            )
        self._keep(guard=guard)

    def _credentials(self):
        made = {name: create_token(actor=CLI, user=user) for name, user in self.users.items()}
        for name, person in [("her agent", self.ana), ("his agent", self.bob), ("any agent", None)]:
            made[name] = create_token(
                actor=CLI, agent=self.support, person=person, scopes=["search"]
            )
        self.tokens = {name: secret for name, (_token, secret) in made.items()}
        Token.objects.update(used_at=timezone.now())
        self._keep(token=made["owner"][0])
        with time_machine.travel(timezone.now() - timedelta(hours=1)):
            expired = _signed(self.ana)
        self.ids |= {
            "her_link": _signed(self.ana),
            "his_link": _signed(self.bob),
            "forged_link": _signed(self.bob).replace(self.bob.pk, self.ana.pk),
            "expired_link": expired,
            "sign_in_link": links.new_link(User.objects.get(username="bob")),
        }
        agents.set_switches(
            agent=self.support,
            switches={"learns_lessons": True, "learns_reflection": True},
            actor=CLI,
        )


def _signed(person):
    return new_portal_link(person=person, actor=CLI).url.split("/")[-2]
