from datetime import timedelta

import time_machine
from django.utils import timezone

from features.insights import figures
from foundation.audit.actors import CLI
from learning.review import decisions
from learning.review.models import Item
from learning.trust import uses
from tests.helpers import approve, approved, pending


def test_the_figures_follow_the_decisions(person, converse, web):
    with time_machine.travel(timezone.now() - timedelta(days=2)):
        early, _waiting = (pending(person, "fact", text) for text in ("Is a nurse", "Has a cat"))
    approve(early)
    used = approved(person, "preference", "Use tabs.")
    decisions.reject(item=pending(person, "preference", "Be brief."), revision=1, actor=CLI)
    uses.note_use(item=used, conversation=converse("Hello"), position=0)
    items = Item.objects.all()

    days = [(p.proposed, p.approved, p.rejected) for p in figures.over_time(items, 3, 1)]
    assert days == [(2, 0, 0), (0, 0, 0), (2, 2, 1)]
    assert {r.name: r.percent for r in figures.rates(items, "kind")} == {
        "fact": 100,
        "preference": 50,
    }
    assert [count for _label, count in figures.queue_age(items)] == [0, 1, 0, 0]
    assert figures.by_use(items) == ([used], [early])
    assert web.get("/insights/").text.count("<rect") >= 4
