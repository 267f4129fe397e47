"""PostgreSQL can't use an index for an OR that has a join or a sub-plan on one side."""

import pytest
from django.db import connection

from foundation.accounts import users
from foundation.accounts.access import Viewer
from foundation.accounts.models import Role
from learning.review.models import Item, Scope

pytestmark = pytest.mark.only_on("postgresql")


@pytest.fixture
def plan_of(db):
    with connection.cursor() as cursor:
        cursor.execute("SET LOCAL enable_seqscan = off")
    return lambda rows: rows.explain()


def test_what_reaches_a_person_is_found_without_reading_every_item(plan_of, person, agent):
    plan = plan_of(Item.objects.reaching(person, Scope(agent.pk)))
    assert "SubPlan" not in plan
    assert "Seq Scan" not in plan


def test_a_reviewers_items_are_found_without_reading_every_item(plan_of, agent):
    reviewer = Viewer.of(users.create_user(name="rae", role=Role.REVIEWER, agents=[agent]))
    plan = plan_of(reviewer.visible(Item.objects.all()))
    assert "BitmapOr" in plan
    assert "SubPlan" not in plan
