import json
import zipfile
from contextlib import ExitStack

import psycopg
import pytest

from tests.compatibility.data_folder import QUESTIONS, QUEUED, READ, RELEASES, empty_database
from tests.helpers import Installation

OPEN_EVERYTHING = """
from signoff.startup import load_django
load_django()
from django.apps import apps
from foundation.data_rights.export import as_row
from bridge.callers import authenticate_agent
for model in apps.get_models():
    for row in model._base_manager.all():
        as_row(row)
from learning.review.models import Revision
assert all(one.scope == one.item.scope for one in Revision.objects.all())
assert Revision.objects.exclude(project=None).exists()
assert authenticate_agent({token!r}).bound == "demo"
"""
AWAIT_JOBS = """
from signoff.startup import load_django
load_django()
from foundation.jobs.models import Job
from tests.helpers import eventually
eventually(lambda: not Job.objects.filter(pk__in={ids}, state__in=["queued", "running"]))
assert not Job.objects.filter(state="failed").values_list("name")
"""


def missing(expected, found, path=""):
    """What ``found`` lacks. It may hold more keys and more rows, since releases add them."""
    if isinstance(expected, dict) and isinstance(found, dict):
        for key, value in expected.items():
            yield from missing(value, found.get(key, "absent"), f"{path}/{key}")
    elif isinstance(expected, list) and isinstance(found, list):
        for n, value in enumerate(expected):
            if not any(next(missing(value, one), None) is None for one in found):
                yield f"{path}/{n}"
    elif expected != found:
        yield path


def test_a_loss_would_be_noticed():
    assert list(missing({"a": [{"b": 1}], "c": 2}, {"a": [{"b": 3}], "d": 2})) == ["/a/0", "/c"]
    assert list(RELEASES.glob("*.zip"))


def _for_its_database(archive):
    vendor = "postgresql" if archive.stem.endswith("postgresql") else "sqlite"
    marks = [pytest.mark.database, pytest.mark.only_on(vendor)]
    return pytest.param(archive, id=archive.stem, marks=marks)


@pytest.fixture(params=[_for_its_database(path) for path in sorted(RELEASES.glob("*.zip"))])
def installation(request, tmp_path):
    with zipfile.ZipFile(request.param) as packed:
        packed.extractall(tmp_path)
    installation = Installation(tmp_path)
    with ExitStack() as stack:
        if (dump := tmp_path / "database.sql").exists():
            url = installation.env["SIGNOFF_DATABASE_URL"] = stack.enter_context(empty_database())
            with psycopg.connect(url) as database:
                database.execute(dump.read_text())
        stack.callback(installation.stop)
        yield installation


def test_a_released_data_folder_opens_whole(installation, tmp_path):
    expected = json.loads((tmp_path / "expected.json").read_text())
    del expected["export"]["exported_at"]

    assert list(missing(expected["export"], installation.json(*QUESTIONS["export"]))) == []
    assert (
        set(installation.json(*QUESTIONS["context"])["items"]) >= set(expected["served"]) != set()
    )
    assert list(missing(expected["users"], installation.json(*QUESTIONS["users"]))) == []
    found = installation.json("search", "tide tables", "--person", "demo")
    assert found[0]["conversation"] == "demo-7"
    assert installation.json("audit", "verify")["ok"]
    assert (
        "forgotten" in installation.run("add", "fact", "Is a nurse", "--person", "forgotten").stderr
    )
    installation.python(OPEN_EVERYTHING.format(token=expected["token"]))
    if queued := expected.get("queued"):
        _check_that_its_jobs_are_finished(installation, queued)


def _check_that_its_jobs_are_finished(installation, queued):
    assert {"profile.rules", "review.extract"} & set(queued.values())
    installation.serve()
    installation.python(AWAIT_JOBS.format(ids=list(queued)))
    facts = installation.json("items", "--person", "busy", "--kind", "fact")
    quotes = [one["quote"] for fact in facts for one in fact["evidence"]]
    assert sorted(quote.rstrip(".") + "." for quote in quotes) == sorted([READ, QUEUED])
    for word in ("Lisbon", "peanuts"):
        [found] = installation.json("search", word, "--person", "busy")
        assert found["conversation"] == "halfway" and word in found["snippet"]
