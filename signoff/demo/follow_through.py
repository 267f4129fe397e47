"""Two rules that the demo's person approved weeks ago: one worked, and one did not stick."""

from datetime import timedelta
from pathlib import Path

import yaml
from django.utils import timezone

from bridge.context.models import Serving
from bridge.guards.kind import Guard
from bridge.guards.proposals import propose_guard
from conversations.models import Conversation, StoredTurn
from conversations.store import store
from conversations.transcript import Origin, Transcript
from foundation.audit.actors import Actor, ActorKind
from foundation.people.models import Agent, Person
from learning.followup import jobs
from learning.followup.models import Rule
from learning.review import decisions, proposals
from learning.review.citations import Citation
from learning.review.drafts import Draft
from learning.review.kinds import kind_named
from learning.review.models import Item, Scope
from learning.study.repeats import SOURCE
from signoff.demo.history import turn_of

_DAYS_APART = 2


def tell(person: Person, agent: Agent, actor: Actor) -> None:
    script = yaml.safe_load(Path(__file__).with_name("follow_through.yaml").read_text("utf-8"))
    approved_at = timezone.now() - timedelta(days=_DAYS_APART * len(script["since"]), hours=12)

    def hold(side: str, first: int) -> list[Conversation]:
        stored = []
        for n, lines in enumerate(script[side], first):
            at, name = approved_at + timedelta(days=_DAYS_APART * n + 1), f"demo-app-{n}"
            turns = [
                turn_of(f"{name}-{place}", line, at + timedelta(minutes=place))
                for place, line in enumerate(lines)
            ]
            transcript = Transcript(name, "signoff", turns, project="app", cwd="app")
            stored.append(store(transcript=transcript, person=person, agent=agent, by_hand=True))
        return [one.conversation for one in stored if one.conversation]

    before = hold("before", -len(script["before"]))
    rules = [_approved(rule["text"], rule["word"], before, actor) for rule in script["rules"]]
    # Time has to pass for any of this to show, so the approval and the delivery are dated back.
    for rule in rules:
        rule.revisions.update(approved_at=approved_at)
        rule.evidence.update(created_at=approved_at)
        Rule.objects.filter(item=rule).update(since=approved_at)
        times = {"first_at": approved_at, "last_at": timezone.now()}
        reader = str(Actor(ActorKind.AGENT, agent.pk))
        Serving.objects.create(
            person=person, item=rule, revision=rule.head, recipient=reader, **times
        )
    hold("since", 0)
    guard = Guard.of(rules[-1].pk, command="gh pr create", unless="--draft -d")
    propose_guard(rule=rules[-1], guard=guard, actor=actor)
    jobs.read.run_now(person.pk)


def _approved(text: str, word: str, conversations: list[Conversation], actor: Actor) -> Item:
    typed = StoredTurn.objects.filter(conversation__in=conversations, origin=Origin.TYPED)
    draft = Draft(
        kind="preference",
        payload=kind_named("preference").parse(text),
        source=SOURCE,
        citations=[Citation(turn.pk) for turn in typed if word in turn.value().text],
        scope=Scope(project_id=conversations[0].project_id),
        agent_id=conversations[0].agent_id,
    )
    item = proposals.propose(person=conversations[0].person, draft=draft, actor=actor).item
    assert item is not None
    return decisions.approve(item=item, revision=item.head.number, actor=actor)
