import pytest

from conversations.models import StoredTurn
from foundation.jobs.models import Job
from learning.review.models import Evidence

pytestmark = pytest.mark.only_on("sqlite")

MANY = [f"id{number}" for number in range(500)]


@pytest.mark.parametrize(
    ("rows", "narrowing"),
    [
        (StoredTurn.objects.filter(person="p", pk__in=MANY[:20]), "(id=?)"),
        (StoredTurn.objects.filter(person="p", pk__in=MANY), "id=?)"),
        (StoredTurn.objects.filter(person="p", lookup__in=MANY), "lookup=?)"),
        (StoredTurn.objects.filter(person="p", conversation="c"), "(conversation_id=?)"),
        (Evidence.objects.filter(person="p", turn__in=MANY[:20]), "(turn_id=?)"),
        (Job.objects.filter(person="p", state="queued"), "(state=?)"),
    ],
    ids=range(6),
)
def test_a_few_rows_are_found_without_reading_all_of_a_persons(db, rows, narrowing):
    plan = rows.explain()
    assert narrowing in plan
    assert "(person_id=?)" not in plan
