import pytest

from foundation.errors import InvalidError
from learning.review.kinds import kind_named
from learning.review.models import Item
from tests.bridge.asking import skill
from tests.helpers import pending

KIND = kind_named("preference")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Never push to main", "hard_constraint"),
        ("Keep answers short", "personal_style"),
        ("Run the linter before each commit", "behavioral_preference"),
    ],
)
def test_the_type_is_guessed_from_a_persons_words(text, expected):
    assert KIND.parse(text).type == expected


def test_one_that_is_too_long_is_refused_with_the_limit():
    with pytest.raises(InvalidError, match="512"):
        KIND.parse("x " * 400)


def test_one_statement_yields_a_fact_or_a_preference_but_not_both(converse, run_jobs):
    converse("From now on, answer in Portuguese.", "I live in Lisbon.")
    run_jobs()
    assert sorted(Item.objects.values_list("kind", flat=True)) == ["fact", "preference"]


def edited(item, **data):
    form = KIND.make_form({"text": item.head.text, "type": item.facet, **data}, item)
    return KIND.from_form(form.cleaned_data, item.head.payload) if form.is_valid() else form.errors


def test_the_reviewer_can_set_a_tag_or_a_favourite(person):
    rule, habit = (pending(person, "preference", text) for text in ("Never guess", "Deploy slowly"))
    deploy = skill(person, "deploy", "Deploy the site.")
    assert edited(rule, target="tag:units:metric").target.value == "metric"
    assert edited(rule, target="tag:language:", value="Português").target.value == "Português"
    favouring = edited(habit, target=f"skill:{deploy.pk}:")
    assert favouring.target.name == deploy.pk
    assert KIND.edited(favouring, "Deploy with care").target == favouring.target


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ({"target": "tag:units:metric", "type": "personal_style"}, "Only a hard constraint"),
        ({"target": "tag:language:"}, "takes plain words"),
        ({"target": "tag:language:", "value": "<b>x</b>"}, "takes plain words"),
        ({"target": "skill:someoneelsesskill:"}, "valid choice"),
    ],
)
def test_a_target_that_cannot_work_is_refused(person, data, cause):
    assert cause in edited(pending(person, "preference", "Never guess"), **data)["target"][0]
