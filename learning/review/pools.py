"""What an item must meet to belong to an agent's pool, and so be served to all its people."""

from collections.abc import Iterable
from typing import Any

from django.db.models import Q
from django.utils.translation import gettext as _

from foundation.errors import InvalidError
from foundation.people.models import Person
from foundation.safety.personal import personal_details
from learning.review import conf
from learning.review.drafts import Source
from learning.review.models import Item
from learning.review.specs import Spec

# More people than this behind one text can't each be named in it.
IDENTIFIERS_CHECKED = 200


def check_kind(owner: Person, kind: Spec[Any]) -> None:
    if owner.pool_of_id and not kind.procedural:
        raise InvalidError(_("What is about one person is never shared with others."))


def is_supported(owner: Person, source: str, people: Iterable[str]) -> bool:
    """``people`` are those whom the evidence is from."""
    needed = conf.POOL_PEOPLE() if owner.pool_of_id else 1
    return source in Source.NEED_NO_EVIDENCE or len(set(people)) >= needed


def details_in(item: Item) -> list[str]:
    """Personal details in a pooled item's text. It can't be approved until they are edited out."""
    if not item.person.pool_of_id:
        return []
    sharer = Item.objects.filter(pk=item.shared_from_id).values("person")
    people = Person.objects.filter(Q(pk__in=item.evidence.values("person")) | Q(pk__in=sharer))
    return personal_details(item.head.text, (p.identifier for p in people[:IDENTIFIERS_CHECKED]))
