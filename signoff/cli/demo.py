from signoff.cli.base import AsJson, command, finish_jobs, show


@command("demo")
def demo(as_json: AsJson = False) -> None:
    """Load an invented history, for a separate person named `demo`."""
    from django.db.models import Count

    from foundation.audit.actors import CLI
    from learning.review.models import Item
    from signoff.demo import loader

    person = loader.start(actor=CLI)
    finish_jobs("Loading the demo")
    counts = dict(Item.objects.filter(person=person).values_list("kind").annotate(Count("pk")))
    show(
        {"person": loader.NAME, "items": counts},
        f"The demo has {sum(counts.values())} items. `signoff serve` shows them, and "
        f"`signoff forget --person {loader.NAME}` removes them.",
        as_json,
    )
