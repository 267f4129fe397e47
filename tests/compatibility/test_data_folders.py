import json
import zipfile

import pytest

from tests.compatibility.data_folder import QUESTIONS, RELEASES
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


@pytest.mark.parametrize("archive", sorted(RELEASES.glob("*.zip")), ids=lambda path: path.stem)
def test_a_released_data_folder_opens_whole(archive, tmp_path):
    with zipfile.ZipFile(archive) as packed:
        packed.extractall(tmp_path)
    installation = Installation(tmp_path)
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
