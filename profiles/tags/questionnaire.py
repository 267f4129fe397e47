"""What the first-run questions do with their answers."""

from collections.abc import Mapping

from django.db import transaction

from foundation.audit.actors import Actor
from foundation.people.models import Person
from learning.review import audit_actions, decisions, proposals
from learning.review.drafts import Draft, Source
from learning.review.models import Item
from learning.review.states import State
from profiles.facts.kind import FactKind
from profiles.facts.payload import Fact
from profiles.statements.values import Category
from profiles.tags.actions import set_tags


@transaction.atomic
def answer(
    *, person: Person, tags: Mapping[str, str], facts: Mapping[str, str], actor: Actor
) -> int:
    """Sending the form is the sign-off on its facts. Gives the number that wait all the same:
    a flagged one, or one over the limit."""
    set_tags(person=person, values=tags, actor=actor)
    proposed = (_propose(person, key, value, actor) for key, value in facts.items() if value)
    items = [item for item in proposed if item]
    seen = [(item, item.head.number) for item in items if item.state == State.PENDING]
    bulk = decisions.decide_many(
        decide=decisions.approve, action=audit_actions.APPROVED, seen=seen, actor=actor
    )
    return len(bulk.skipped)


def _propose(person: Person, key: str, value: str, actor: Actor) -> Item | None:
    """It takes the place of whatever was known under that key."""
    fact = Fact(category=Category.CONTEXT, key=key.capitalize(), value=value, labelled=True)
    known = Item.objects.served().filter(person=person, kind=FactKind.name, project=None)
    draft = Draft(
        kind=FactKind.name,
        payload=fact,
        source=Source.HAND,
        replaces=[item for item in known if item.head.payload.key.casefold() == key],
    )
    return proposals.propose(person=person, draft=draft, actor=actor).item
