from datetime import timedelta

import pytest
from django.utils import timezone

from conversations.transcript import Origin, Turn
from foundation.ids import new_id
from learning.review.models import Item
from tests.helpers import approved


@pytest.fixture
def say(person, agent, converse, run_jobs):
    """``say(a, b, ago=3)`` is two conversations, that many days ago. Gives their ids."""
    agent.learns_profile = agent.learns_scenarios = agent.learns_reflection = False
    agent.learns_skills = False
    agent.save()

    def say(*texts, ago=0, project="shop", **fields):
        ids = []
        for n, text in enumerate(texts):
            at = timezone.now() - timedelta(days=ago, minutes=ago and len(texts) - n)
            turns = [Turn(new_id(), Origin.TYPED, text, at)] if isinstance(text, str) else text
            ids.append(converse(*turns, project=project, started_at=at, **fields).source_id)
        run_jobs()
        return ids

    return say


@pytest.fixture
def rule(person, say):
    return approved(person, "preference", "Open pull requests as drafts.")


@pytest.fixture
def deliver(cli, tmp_path):
    return lambda *options: cli.json("target", "add", "markdown", str(tmp_path / "A.md"), *options)


@pytest.fixture
def said_again(cli):
    def said_again(item):
        (shape,) = [one for one in cli.json("items") if one["id"] == item.pk]
        return [(one["conversation"], one["quote"]) for one in shape["said_again"]]

    return said_again


@pytest.fixture
def attention():
    return lambda item: Item.objects.get(pk=item.pk).attention
