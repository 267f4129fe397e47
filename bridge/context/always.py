"""All that holds for a person in one place whatever the request is, as a file would have it."""

from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from bridge.context import conf
from bridge.context.block import Entry, Section, bullet
from bridge.context.servable import entry_of
from bridge.targets import entries
from bridge.targets.files.bullets import digest
from bridge.targets.plan import Topic
from foundation.encryption.caches import PersonCache
from foundation.people.models import Person
from learning.review.models import Item, Scope
from learning.review.states import State
from profiles.tags.actions import tags_in_effect

_SECTIONS = {
    Topic.RULES: Section.CONSTRAINTS,
    Topic.FACTS: Section.PROFILE,
    Topic.STYLE: Section.STYLE,
    Topic.STARTUP: Section.HABITS,
    Topic.WORKFLOW: Section.HABITS,
    Topic.TOOLS: Section.LESSONS,
    Topic.LESSONS: Section.LESSONS,
    Topic.METHODS: Section.METHODOLOGIES,
    Topic.PLAYBOOKS: Section.PLAYBOOKS,
    Topic.SKILLS: Section.SKILLS,
}

_last: PersonCache[tuple[object, dict[str, Entry]]] = PersonCache(conf.CACHED_PEOPLE)


def always_entries(person: Person, scope: Scope) -> dict[str, Entry]:
    """By item. A tag that the person set has a checksum for its key, and for its revision."""
    owners = Person.objects.filter(Q(pk=person.pk) | Q(pool_of=scope.agent_id or ""))
    version = scope, sorted(owners.values_list("pk", "version"))
    if (last := _last.get(person.pk)) and last[0] == version:
        return last[1]
    served = Item.objects.reaching(person, scope).served().order_by("created_at", "pk")
    ranked = sorted(served, key=lambda item: (item.state == State.STALE, item.project_id is None))
    found = {item.pk: entry for item in ranked if (entry := _entry(item))}
    for name, tag in tags_in_effect(person, scope).items():
        if not tag.preference_id:
            key = digest(text := f"{name}: {tag.value}", 10)
            found[key] = Entry(
                Section.PROFILE, bullet(text), text, _("A tag, set by hand"), "", key
            )
    return _last.put(person.pk, (version, found))[1]


def _entry(item: Item) -> Entry | None:
    written = item.approved and entries.entry_of(item, item.approved)
    if not (item.approved and written and written.topic in _SECTIONS):
        return None
    text = entries.TRIAL_LABEL * (item.state == State.TRIAL) + written.text
    if written.topic is Topic.SKILLS:
        skill = item.approved.payload
        summary = " ".join(f"{skill.name}: {skill.description}".split())
        text = f"{summary} (For its steps, call explain_item with {item.pk}.)"
    return entry_of(item, _SECTIONS[written.topic], item.spec.label, text)


def forget_erased(item: Item) -> None:
    _last.drop(item.person_id)
