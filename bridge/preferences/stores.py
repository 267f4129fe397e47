"""What the bridge's rows give to the context block and to search."""

from bridge.preferences import conf
from bridge.preferences.models import STYLE, Boost, Memory
from foundation.people.models import Person
from learning.review.models import Item, Scope
from profiles.tags.models import IN_FORCE


def style_memories(person: Person, scope: Scope) -> dict[str, str]:
    """The text of each, by its preference's id."""
    reaching = Item.objects.reaching(person, scope)
    memories = Memory.objects.filter(IN_FORCE, layer=STYLE, preference__in=reaching)
    return {memory.preference_id: memory.text for memory in memories}


def boosts(person: Person, scope: Scope) -> dict[str, float]:
    """A factor for each favoured item's id. Two preferences for one item count as one."""
    rows = Boost.objects.filter(IN_FORCE, preference__in=Item.objects.reaching(person, scope))
    return dict.fromkeys(rows.values_list("favourite", flat=True), conf.BOOST())


def searchable(person: Person, item_ids: list[str]) -> None:
    item_ids += Memory.objects.filter(IN_FORCE, person=person).values_list("preference", flat=True)
