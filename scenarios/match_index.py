"""Keeps scenarios and methodologies ready to be matched, so that a request embeds only itself."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from django.db import transaction
from django.utils.translation import gettext_lazy as _

from foundation.encryption.caches import PersonCache
from foundation.jobs.models import Job, Queue
from foundation.jobs.queue import job
from foundation.people.directory import lock
from foundation.text import embeddings
from learning.review.models import Item, Revision
from scenarios import conf
from scenarios.models import Centre
from scenarios.scenario import DISCOVERED

if TYPE_CHECKING:
    from scenarios.classifier import Profile


class Texts(NamedTuple):
    description: str
    keywords: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()


class Recognised(ABC):
    """For a kind that is found by what a request says."""

    @abstractmethod
    def texts(self, payload: Any) -> Texts: ...


# For each person and item: the source of its profile, and the profile.
_ready: "PersonCache[dict[str, tuple[str, Profile]]]" = PersonCache(conf.CACHED_PEOPLE)


def profiles_of(items: Sequence[Item]) -> list["Profile"]:
    """Of the approved revision, or of the latest where none is."""
    from scenarios import classifier, similarity

    texts = {item: _texts(item, item.approved or item.head) for item in items}
    sources = {item: _source(item, texts[item]) for item in items}
    found: dict[Item, Profile] = {}
    for item in items:
        source, profile = (_ready.get(item.person_id) or {}).get(item.pk, ("", None))
        if profile and source == sources[item]:
            found[item] = profile
    missing = [item for item in items if item not in found]
    stored = {(row.item_id, row.source): row for row in Centre.objects.filter(item__in=missing)}
    for item in missing:
        description, keywords, examples = texts[item]
        row = stored.get((item.pk, sources[item]))
        centre = (
            similarity.unpack(row.vector) if row else classifier.centre_of(description, examples)
        )
        found[item] = classifier.profile(
            item.pk, description, keywords, examples, centre, discovered=item.source == DISCOVERED
        )
        if centre.size:
            known = _ready.get(item.person_id) or _ready.put(item.person_id, {})
            known[item.pk] = (sources[item], found[item])
    return [found[item] for item in items]


def forget(item: Item) -> None:
    Centre.objects.filter(item=item).delete()
    _ready.drop(item.person_id)


def _texts(item: Item, revision: Revision) -> Texts:
    return cast(Recognised, item.spec).texts(revision.payload)


def _source(item: Item, texts: Texts) -> str:
    return item.sealing_key().digest("mean", embeddings.MODEL(), ascii(texts))


@job(
    "scenarios.centres", _("Prepare scenarios and methodologies for matching"), queue=Queue.EXTRACT
)
def store_centres(run: Job) -> None:
    from scenarios import similarity

    items = Item.objects.filter(person=run.person_id, kind__in=("scenario", "methodology"))
    stored = set(Centre.objects.filter(person=run.person_id).values_list("item", "source"))
    for item in items.select_related("head", "approved"):
        source = _source(item, _texts(item, item.approved or item.head))
        if (item.pk, source) in stored or not (centre := profiles_of([item])[0].centre).size:
            continue
        with transaction.atomic():
            lock(item.person_id)
            Centre.objects.filter(item=item).delete()
            if items.filter(pk=item.pk).exists():
                vector = similarity.pack(centre)
                Centre.objects.create(
                    person_id=item.person_id, item=item, source=source, vector=vector
                )


def after_change(item: Item, was_served: bool) -> None:
    if isinstance(item.spec, Recognised):
        store_centres.enqueue(item.person_id)


def before_erasure(item: Item) -> None:
    if isinstance(item.spec, Recognised):
        forget(item)
