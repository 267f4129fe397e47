import json

import pytest
from prometheus_client.parser import text_string_to_metric_families

from features.operations import rotation
from foundation.audit import chain
from foundation.audit.models import Entry
from foundation.encryption import master
from foundation.jobs.models import Job
from tests.helpers import pending


def troubles(cli):
    result = cli("doctor", "--json")
    report = json.loads(result.stdout)
    assert report["ok"] == (result.exit_code == 0)
    return {check["check"]: check["level"] for check in report["checks"] if check["level"] != "ok"}


def test_readiness_needs_the_database_and_the_right_key(client, person):
    assert client.get("/readyz").status_code == 200
    master.key_file().write_text("another key that is long enough to be one")
    master._known.cache_clear()
    assert client.get("/readyz").status_code == 503
    assert client.get("/healthz").status_code == 200


def test_metrics_are_off_by_default_and_then_need_their_token(web, monkeypatch):
    assert web.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    monkeypatch.setenv("SIGNOFF_METRICS_TOKEN", "open sesame")
    for wrong in ("", "Bearer ", "Bearer öpen sesame"):
        assert web.get("/metrics", headers={"Authorization": wrong}).status_code == 401


def test_metrics_count_work_and_name_nobody(client, person, monkeypatch):
    monkeypatch.setenv("SIGNOFF_METRICS_TOKEN", "sesame")
    pending(person, "fact", "Lives in Zanzibar")
    client.get("/api/v1/people/Marguerite/export")
    client.generic("Marguerite", "/Marguerite")
    text = client.get("/metrics", headers={"Authorization": "Bearer sesame"}).text
    samples = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert samples["signoff_items", "fact", "pending"] == samples["signoff_inbox",] == 1
    assert samples["signoff_queue_attended", "default"] == 0
    assert samples["signoff_request_seconds_count", "other", "none", "404"] >= 1
    assert any("/export" in label for key in samples for label in key)
    assert "marguerite" not in text.lower()


def test_the_doctor_finds_nothing_wrong_with_a_sound_installation(cli, tell):
    tell("me", "I live in Oslo.")
    cli.json("forget", "--yes")
    assert troubles(cli) == {}


def test_the_doctor_names_each_trouble(cli, tell, monkeypatch):
    tell("me", "I live in Oslo.")
    monkeypatch.setenv("SIGNOFF_REDIS_ULR", "misspelt")
    monkeypatch.setenv("SIGNOFF_REDIS_URL", "no scheme")
    rotation.stage()
    Job.objects.update(state="failed")
    chain.extend()
    Entry.objects.filter(position=1).update(actor="someone else")
    assert troubles(cli) == {
        **dict.fromkeys(("settings", "rotation", "jobs"), "warning"),
        **dict.fromkeys(("redis", "workers", "audit log"), "failed"),
    }


@pytest.mark.usefixtures("person")
def test_the_doctor_stops_at_a_missing_master_key(cli, restart):
    master.key_file().unlink()
    restart()
    assert troubles(cli) == {"master key": "failed"}
