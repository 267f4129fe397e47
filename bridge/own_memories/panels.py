from typing import Any

from django.http import HttpRequest

from bridge.own_memories import removals
from bridge.own_memories.hosts import NOTEBOOKS
from bridge.own_memories.models import Removal, Watch
from bridge.targets.status import short
from features.memory_audit.models import MemorySource
from foundation.accounts.access import Viewer
from foundation.people.models import Person
from foundation.web.panels import panel
from learning.review.drafts import Source
from learning.review.models import Item

_SHOWN = 50


@panel("agents", "notebooks/watches.html", order=10)
def watched(request: HttpRequest, viewer: Viewer, person: Person | None) -> dict[str, Any] | None:
    """Memories are offered by their folders. None is opened before the person agrees."""
    watches = {each.host: each for each in Watch.objects.filter(person=person)}
    if person and not viewer.sees_whole(person):
        return None
    rows = []
    for host, notebook in NOTEBOOKS.items():
        watch = watches.get(host)
        if watch or (viewer.is_admin and not viewer.whose.is_demo and notebook.folder().is_dir()):
            folder = watch.folder if watch else notebook.folder()
            sources = MemorySource.objects.filter(person=person, host=host) if watch else []
            rows.append(
                {
                    "notebook": notebook,
                    "watch": watch,
                    "places": [short(f"{folder}/{pattern}") for pattern in notebook.patterns],
                    "problems": [(short(s.path), why) for s in sources for why in s.left_out],
                }
            )
    return {"rows": rows, "person": person} if rows else None


@panel("acted", "notebooks/offer.html")
def after_deciding(request: HttpRequest, viewer: Viewer, item: Item) -> dict[str, Any] | None:
    # An approval is the usual decision, and leaves nothing to offer for an item from elsewhere.
    found = offer(viewer, item) if item.source == Source.MEMORY or not item.is_served else None
    return found and found | {"has_key": True}


@panel("item", "notebooks/offer.html", order=5)
def on_its_page(request: HttpRequest, viewer: Viewer, item: Item) -> dict[str, Any] | None:
    return offer(viewer, item)


@panel("memories", "notebooks/unwanted.html")
def all_unwanted(
    request: HttpRequest, viewer: Viewer, person: Person | None
) -> dict[str, Any] | None:
    if person is None:
        return None
    taken = Removal.objects.filter(person=person).select_related("item").order_by("-created_at")
    items = [entry.item for entry in removals.unwanted(person.pk)[:_SHOWN]]
    items += [removal.item for removal in taken[:_SHOWN]]
    offers = [offer(viewer, item) for item in dict.fromkeys(items)]
    return {"offers": offers} if any(offers) else None


def offer(viewer: Viewer, item: Item) -> dict[str, Any] | None:
    """To take an entry out of its files, or else to put it back."""
    if not viewer.acts_for(item.person):
        return None
    places = [
        (e.source.host, e.source.path) for e in removals.unwanted(item.person_id).filter(item=item)
    ]
    taken = [] if places else [(each.host, each.path) for each in Removal.objects.filter(item=item)]
    if not (places or taken):
        return None
    return {
        "item": item,
        # The file's own words, whatever the item says by now.
        "title": item.revisions.earliest("number").title,
        "is_out": bool(taken),
        "hosts": ", ".join(sorted({NOTEBOOKS[host].label for host, _path in places + taken})),
        "files": sorted({short(path) for _host, path in places + taken}),
    }
