"""Setting a person's own tags, and finding the value that holds in a place."""

from collections.abc import Mapping

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from foundation.audit.actors import Actor
from foundation.audit.log import Action
from foundation.errors import ForbiddenError
from foundation.people.directory import lock, raise_version
from foundation.people.models import Person
from learning.review.models import EVERYWHERE, Item, Scope
from profiles import dimensions
from profiles.tags.models import IN_FORCE, Tag, TagSource

SET = Action("tag.set", gettext_lazy("Set a tag"))
CLEARED = Action("tag.cleared", gettext_lazy("Cleared a tag"))


@transaction.atomic
def set_tags(*, person: Person, values: Mapping[str, str], actor: Actor) -> None:
    """An empty value clears the person's own, which lets a learned one hold again."""
    if not actor.is_person:
        raise ForbiddenError(_("Only a person can set a tag."))
    lock(person.pk)
    own = own_tags(person)
    for name, value in values.items():
        tag = own.get(name) or Tag(person=person, name=name, value="", source=TagSource.USER)
        if value == tag.value:
            continue
        if value:
            dimensions.check(name, value)
            tag.value = value
            tag.save()
        else:
            tag.delete()
        (SET if value else CLEARED).record(actor, person=person.pk, tag=name)
        raise_version(person.pk)


def own_tags(person: Person | None) -> dict[str, Tag]:
    return {tag.name: tag for tag in Tag.objects.filter(person=person, source=TagSource.USER)}


def tags_in_effect(person: Person | None, scope: Scope = EVERYWHERE) -> dict[str, Tag]:
    """The person's own value wins, then the narrowest preference's, then the newest one's."""
    reaching = Item.objects.reaching(person, scope)
    rows = Tag.objects.filter(
        Q(source=TagSource.USER) | Q(IN_FORCE, preference__in=reaching), person=person
    )
    ranked = sorted(rows.select_related("preference", "revision"), key=_precedence)
    winners = {tag.name: tag for tag in ranked if dimensions.is_valid(tag.name, tag.value)}
    return {name: winners[name] for name in dimensions.dimensions() if name in winners}


def _precedence(tag: Tag) -> tuple[object, ...]:
    if tag.preference is None or tag.revision is None:
        return (True,)
    narrow = bool(tag.preference.project_id), bool(tag.preference.scope_agent_id)
    return (False, *narrow, tag.revision.approved_at or tag.revision.created_at, tag.preference_id)
