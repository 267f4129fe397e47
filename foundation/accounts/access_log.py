"""Auditing who looked at whose data. It follows decryption, so no page can forget to."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.utils.translation import gettext_lazy as _

from foundation.audit.actors import Actor
from foundation.audit.log import Action
from foundation.encryption import conf
from foundation.encryption.caches import PersonCache
from foundation.encryption.fields import opened_for
from foundation.people import directory
from foundation.people.models import Person

VIEWED = Action("person.viewed", _("Viewed a person's data"))

# One entry stands for a sitting, not for each click in it.
SITTING_SECONDS = 15 * 60

_last_viewed: PersonCache[dict[Actor, float]] = PersonCache(conf.CACHED_KEYS)


@contextmanager
def audited_viewing(actor: Actor, own_identifier: str) -> Iterator[None]:
    people: set[str] = set()
    token = opened_for.set(people)
    try:
        yield
    finally:
        opened_for.reset(token)
    now = time.time()
    unseen = [
        pk for pk in people if now - (_last_viewed.get(pk) or {}).get(actor, 0) > SITTING_SECONDS
    ]
    if not unseen:
        return
    own = directory.lookup_of(own_identifier)
    living = dict(Person.objects.filter(pk__in=unseen).values_list("pk", "lookup"))
    if others := sorted(pk for pk, lookup in living.items() if lookup != own):
        with transaction.atomic():
            for pk in others:
                VIEWED.record(actor, person=pk)
    for pk in living:
        _last_viewed.put(pk, {**(_last_viewed.get(pk) or {}), actor: now})
