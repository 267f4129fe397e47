from pathlib import Path

import pytest
from django.db import connection
from django.urls import reverse

from features.operations import checks, health, ledger, ledger_entries, ledger_replay
from features.search.engine import search
from foundation.audit.actors import CLI
from foundation.data_rights import erasure, receipts
from foundation.hooks import Hook
from foundation.jobs.models import Job
from foundation.people import directory
from foundation.people.models import Receipt
from tests.helpers import approved

PATHS = {"caches", "key", "tables", "search", "context"}


def passed(results):
    return {name for name, result in results.items() if result["passed"]}


def test_every_check_fails_for_a_living_person_and_passes_once_they_are_erased(tell, web):
    person = tell("ana", "I live in Oslo.").person
    approved(person, "preference", "Keep answers short.")
    assert search(person=person, query="Oslo").results
    living = checks.look_for(person.pk)
    assert (living.keys(), passed(living)) == (PATHS, set())

    receipt = erasure.forget(person=person, actor=CLI)

    assert passed(receipts.receipt_json(receipt)["checks"]) == PATHS
    assert web.get(reverse("receipt", args=[receipt.pk])).text.count(">Passed<") == len(PATHS)


def test_a_failed_check_is_on_the_receipt_and_is_tried_again(cli, person, web, monkeypatch):
    monkeypatch.setitem(checks._FINDERS, "leaky", ("Nothing leaks.", lambda person: True))
    assert "FAILED Nothing leaks." in cli("forget", "--yes").stdout
    assert ">Failed<" in web.get(reverse("receipt", args=[Receipt.objects.get().pk])).text
    assert Job.objects.get(name="erasure.check").state == "queued"


def test_an_erasure_that_rolls_back_is_not_in_the_ledger(person, monkeypatch):
    monkeypatch.setattr(erasure.ERASED.__class__, "record", lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        erasure.forget(person=person, actor=CLI)
    assert not ledger.names() | ledger.recorded()


def test_a_crash_after_the_commit_leaves_the_ledger_and_the_check_to_jobs(
    person, run_jobs, monkeypatch
):
    with monkeypatch.context() as crash:
        for name in ("erased", "finished"):
            crash.setattr(erasure, name, Hook(lambda receipt: None))
        receipt = erasure.forget(person=person, actor=CLI)
    assert ledger_entries.ENTRY in receipt.outstanding
    assert not ledger.names()
    run_jobs()
    receipt.refresh_from_db()
    assert (receipt.outstanding, passed(receipt.checks), len(ledger.names())) == ({}, PATHS, 1)


def test_a_ledger_that_can_not_be_written_stays_outstanding(person, tmp_path):
    (tmp_path / "ledger").write_text("a file in the folder's way")
    receipt = erasure.forget(person=person, actor=CLI)
    assert list(receipt.outstanding) == [ledger_entries.ENTRY]
    assert list(health.unfinished_receipts()) == [receipt]
    (tmp_path / "ledger").unlink()
    ledger_entries.write.run_now(None, receipt=receipt.pk)
    assert not health.unfinished_receipts()


def test_each_host_fills_its_own_ledger_from_the_database(person, run_jobs, tmp_path, monkeypatch):
    erasure.forget(person=person, actor=CLI)
    [name] = ledger.names()
    monkeypatch.setenv("SIGNOFF_LEDGER", str(tmp_path / "another-host"))
    ledger_replay.compare.enqueue(None)
    run_jobs()
    assert ledger.read(name).owner == person.lookup


@pytest.mark.only_on("sqlite")
@pytest.mark.django_db(transaction=True)
def test_the_destroyed_key_is_not_left_in_the_databases_files(tell):
    tell("bo", "I live in Lima.")
    tell("ana", "I live in Oslo.")
    person = directory.get_person("ana")

    def is_on_disk():
        path = Path(connection.settings_dict["NAME"])
        files = path.parent.glob(f"{path.name}*")
        return any(bytes(person.wrapped_key) in file.read_bytes() for file in files)

    assert is_on_disk()
    erasure.forget(person=person, actor=CLI)
    assert not is_on_disk()
