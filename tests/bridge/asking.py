"""Helpers for the tests of the context block and the preference bridge."""

from bridge.context.composer import Request, serve
from conversations.projects import ensure_project, place_of
from foundation.audit.actors import CLI, Actor, ActorKind
from learning.review import decisions
from learning.review.drafts import Draft, Source
from learning.review.kinds import kind_named
from learning.review.models import EVERYWHERE, Item, Scope
from learning.review.proposals import propose
from tests.helpers import approve, approved


def ask(person, query="", agent=None, scope=EVERYWHERE, **fields):
    request = Request(
        person=person, agent=agent, project_id=scope.project_id, query=query, **fields
    )
    return serve(request, Actor(ActorKind.AGENT, agent.pk) if agent else CLI).json()


def in_project(person, name):
    return Scope(project_id=ensure_project(person, place_of(name)).pk)


def drafted(person, kind, scope=EVERYWHERE, **payload):
    payload = kind_named(kind).payload.model_validate(payload)
    draft = Draft(kind=kind, payload=payload, source=Source.HAND, scope=scope)
    return propose(person=person, draft=draft, actor=CLI).item


def made(person, kind, scope=EVERYWHERE, **payload):
    return approve(drafted(person, kind, scope, **payload))


def skill(person, name, description, body="1. Do it."):
    return approved(
        person, "skill", f"---\nname: {name}\ndescription: {description}\n---\n{body}\n"
    )


def retire(item):
    item = Item.objects.get(pk=item.pk)
    return decisions.retire(item=item, revision=item.head.number, actor=CLI)


def headings(text):
    return [line[3:] for line in text.splitlines() if line.startswith("## ")]
