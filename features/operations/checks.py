"""After an erasure, Signoff asks its own read paths for the person, and notes what they gave."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from django.utils.translation import gettext_lazy as _

from features.operations.ledger_entries import HEAD_START_SECONDS
from foundation.data_rights.export import models_that_are
from foundation.encryption import caches, keys
from foundation.jobs.models import Job
from foundation.jobs.queue import job
from foundation.people import directory
from foundation.people.models import Person, Receipt
from foundation.privacy import Privacy

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

# Given a stand-in with the erased person's id, as work in flight would hold: is anything found?
Finder = Callable[[Person], bool]

_FINDERS: dict[str, tuple["StrOrPromise", Finder]] = {}


class StillThereError(Exception):
    """Not a ``SignoffError``, so it is tried again: a request in flight can refill a cache."""


def read_path(name: str, claim: "StrOrPromise") -> Callable[[Finder], Finder]:
    def register(finds: Finder) -> Finder:
        _FINDERS[name] = claim, finds
        return finds

    return register


def look_for(person_id: str) -> dict[str, dict[str, str | bool]]:
    # Looking can itself put an empty entry in a cache, so the caches are asked first.
    order = sorted(_FINDERS.items(), key=lambda pair: pair[0] != "caches")
    results: dict[str, dict[str, str | bool]] = {}
    for name, (claim, finds) in order:
        try:
            found = finds(Person(pk=person_id))
        except keys.ErasedError:
            found = False
        results[name] = {"claim": str(claim), "passed": not found}
    caches.drop(person_id)
    return results


@job("erasure.check", _("Check that an erased person can't be read"), attempts=10)
def check(run: Job, *, receipt: str) -> None:
    directory.drop_erased_from_caches()
    receipts = Receipt.objects.filter(pk=receipt)
    results = look_for(receipts.get().person_ref)
    receipts.update(checks=results)
    if failed := [name for name, result in results.items() if not result["passed"]]:
        raise StillThereError(", ".join(failed))


def plan(person: Person, receipt: Receipt) -> None:
    check.enqueue(None, settle=HEAD_START_SECONDS, receipt=receipt.pk)


def check_at_once(receipt: Receipt) -> None:
    check.run_now(None, receipt=receipt.pk)


@read_path("caches", _("The process that checked holds nothing of theirs in memory."))
def _in_caches(person: Person) -> bool:
    return person.pk in caches.cached_people()


@read_path("key", _("Their key can't be loaded."))
def _has_key(person: Person) -> bool:
    return bool(keys.key_of(person.pk))


@read_path("tables", _("No table that pages, the API or an export read has a row of theirs."))
def _in_tables(person: Person) -> bool:
    return Person.objects.filter(pk=person.pk).exists() or any(
        model._base_manager.filter(person=person.pk).exists()
        for model in models_that_are(Privacy.PERSONAL, Privacy.DERIVED)
    )


@read_path("search", _("Their search index is empty."))
def _in_search(person: Person) -> bool:
    from features.search.index_cache import load

    return bool(load(person).index.keys)
