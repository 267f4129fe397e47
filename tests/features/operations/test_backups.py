import gc
import json
import shutil
import sqlite3
import threading
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest
from django.core.management import call_command
from django.db import connection, connections
from django.db.migrations.executor import MigrationExecutor

from conversations.models import Conversation
from conversations.removal import delete_conversation
from conversations.transcript import Origin, Turn
from features.operations import backups, ledger, snapshots
from foundation.audit import chain
from foundation.audit.actors import CLI
from foundation.encryption import master
from foundation.people import directory
from foundation.people.models import Person, Receipt, Tombstone
from learning.review.models import Item
from signoff import startup
from tests.helpers import race

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True, scope="module")
def _alone():
    """A thread of an earlier test may still have the file open, and a restore would refuse."""
    own = connections["default"]
    for other in gc.get_objects() if own.vendor == "sqlite" else ():
        if type(other) is type(own) and other is not own and other.connection:
            other.connection.close()
            other.connection = None


@pytest.fixture
def backup(cli, tmp_path):
    def backup(name="backup.zip"):
        return cli.json("backup", tmp_path / name)["path"]

    return backup


def facts(cli, name):
    return [item["text"] for item in cli.json("items", "--person", name)]


def test_a_restore_winds_back_all_but_erasures(cli, tell, backup):
    tell("ana", "I live in Oslo.")
    tell("bo", "I live in Lima.")
    before, path = facts(cli, "bo"), backup()
    tell("bo", "I am allergic to peanuts.")
    receipt = cli.json("forget", "--person", "ana", "--yes")
    cutoff = Tombstone.objects.get().cutoff

    assert cli.json("restore", path, "--yes")["erased_again"] == {"person": 1}

    assert facts(cli, "bo") == before != []
    assert directory.find_person("ana") is None
    assert directory.is_forgotten("ana")
    assert Tombstone.objects.get().cutoff == cutoff
    assert Receipt.objects.filter(pk=receipt["id"]).exists()
    assert not chain.verify().problem
    tell("bo", "I am allergic to peanuts.")
    assert len(facts(cli, "bo")) == 2


def test_neither_a_backup_nor_the_ledger_holds_a_word_or_the_master_key(
    cli, tell, backup, tmp_path
):
    person_id = tell("Marguerite", "I live in Zanzibar.", id="secret-chat").person_id
    archive = Path(backup()).read_bytes()
    cli.json("forget", "--person", "Marguerite", "--yes")
    [entry] = [path.read_bytes() for path in ledger.folder().iterdir()]
    for word in ("Marguerite", "Zanzibar", "secret-chat", master.key_file().read_text().strip()):
        assert word.encode() not in archive + entry
        assert word.encode().hex().encode() not in archive
    assert person_id.encode() not in entry
    assert (tmp_path / "backup.zip").stat().st_mode & 0o077 == 0


def test_someone_who_started_again_is_kept_only_as_who_they_became(cli, tell, backup):
    tell("ana", "I live in Oslo.")
    older = backup("older.zip")
    cli.json("forget", "--person", "ana", "--yes")
    directory.start_again(identifier="ana", actor=CLI)
    tell("ana", "I live in Lima.")
    newer = backup("newer.zip")

    assert cli.json("restore", older, "--yes")["erased_again"] == {"person": 1}
    assert not Person.objects.exists()
    assert cli.json("restore", newer, "--yes")["erased_again"] == {}
    assert ["Lima" in text for text in facts(cli, "ana")] == [True]


def test_a_person_whom_the_backup_never_knew_stays_forgotten(cli, tell, backup):
    path, undated = backup(), Turn("t1", Origin.TYPED, "I live in Oslo.")
    tell("ana", undated, id="c1")
    cli.json("forget", "--person", "ana", "--yes")
    cli.json("restore", path, "--yes")
    assert directory.is_forgotten("ana")
    directory.start_again(identifier="ana", actor=CLI)
    assert tell("ana", undated, id="c1", by_hand=False) is None


def test_erased_items_and_deleted_conversations_do_not_come_back(cli, tell, backup):
    tell("me", "I live in Oslo.")
    oslo = Item.objects.get()
    peanuts = tell("me", "I am allergic to peanuts.")
    tell("me", "I work as a nurse.")
    path = backup()
    cli.json("erase", oslo.pk, "--yes")
    delete_conversation(conversation=peanuts, actor=CLI)

    assert cli.json("restore", path, "--yes")["erased_again"] == {"conversation": 1, "item": 1}
    export = json.dumps(cli.json("export"))
    assert ("Oslo" in export, "peanuts" in export, "nurse" in export) == (False, False, True)


def test_a_database_wound_back_by_other_means_is_put_right_at_start_up(cli, tell, backup, tmp_path):
    tell("ana", "I live in Oslo.")
    backup()
    cli.json("forget", "--person", "ana", "--yes")
    with backups.opened(tmp_path / "backup.zip") as (archive, manifest):
        snapshots.engine().replace(archive, manifest.migrations)
    assert directory.find_person("ana")
    startup.prepare.__wrapped__()
    assert directory.find_person("ana") is None


def test_delivered_files_follow_the_restored_items(cli, backup, tmp_path):
    def serve(text):
        item = cli.json("add", "fact", text)["id"]
        cli.json("approve", item, "--yes")
        return item

    notes, later = tmp_path / "notes.md", tmp_path / "later.md"
    later.write_text("# Mine\n")
    oslo = serve("Lives in Oslo")
    cli.json("target", "add", "markdown", notes)
    path = backup()
    cli.json("retire", oslo)
    assert not notes.exists()
    serve("Works as a nurse")
    cli.json("target", "add", "markdown", later)
    assert "nurse" in later.read_text()

    assert cli.json("restore", path, "--yes")["warnings"] == []
    assert ("Oslo" in notes.read_text(), "nurse" in notes.read_text()) == (True, False)
    assert later.read_text() == "# Mine\n"
    assert [item["state"] for item in cli.json("items")] == ["active"]


def test_a_backup_made_under_steady_writing_is_of_one_moment(cli, tell, tmp_path):
    tell("me", "Hello.", "Again.")
    done, path = threading.Event(), tmp_path / "backup.zip"

    def keep_writing():
        while not done.is_set():
            tell(f"person {Person.objects.count()}", "Hello.", "Again.")

    def back_up():
        try:
            return backups.back_up(path=path, actor=CLI)
        finally:
            done.set()

    written, manifest = race(keep_writing, back_up)
    assert written is None
    cli.json("restore", path, "--yes")
    connection.check_constraints()
    assert Person.objects.count() == manifest.people
    assert {len(stored.read_turns()) for stored in Conversation.objects.all()} == {2}


def test_a_backup_from_an_older_schema_is_migrated(cli, tell, tmp_path):
    tell("ana", "I live in Oslo.")
    call_command("migrate", "operations", "zero", verbosity=0)
    # As in 0.1.0, with a column for each loop.
    old = MigrationExecutor(connections["default"]).migrate([("people", "0004_namesakes")])
    agents = old.apps.get_model("people", "Agent").objects
    agents.create(name="idle", strict_playbooks=False)
    agents.create(name="picky", learns_lessons=True, learns_reflection=True)
    backups.write(tmp_path / "old.zip")
    call_command("migrate", verbosity=0)
    cli.json("agent", "set", "idle", "--on", "skills")
    cli.json("restore", tmp_path / "old.zip", "--yes")
    assert facts(cli, "ana")
    assert cli("agent", "list").stdout.splitlines() == [
        "helper: profile, skills, lessons, scenarios, reflection, strict-playbooks",
        "idle: all off",
        "picky: lessons, reflection, strict-playbooks",
    ]
    assert not startup.is_behind()


def test_a_backup_from_before_a_rotation_needs_the_old_key_once(
    cli, tell, backup, restart, monkeypatch
):
    tell("ana", "I live in Oslo.")
    path, old = backup(), master.key_file().read_text()
    cli.json("rotate-key", "--yes")
    master.key_file().with_suffix(".key.retired").unlink()
    restart()
    assert "SIGNOFF_OLD_MASTER_KEY" in cli("restore", path, "--yes").stderr
    monkeypatch.setenv("SIGNOFF_OLD_MASTER_KEY", old)
    cli.json("restore", path, "--yes")
    monkeypatch.delenv("SIGNOFF_OLD_MASTER_KEY")
    restart()
    assert facts(cli, "ana")


def test_a_new_machine_needs_the_key_and_the_ledger(cli, tell, backup, restart, tmp_path):
    tell("ana", "I live in Oslo.")
    path = backup()
    call_command("flush", interactive=False, verbosity=0)
    shutil.rmtree(tmp_path / "ledger")
    master.key_file().rename(tmp_path / "saved")
    restart()
    assert "master key can't be read" in cli("restore", path, "--yes").stderr
    assert not master.key_file().exists()
    (tmp_path / "saved").rename(master.key_file())
    assert "--without-ledger" in cli("restore", path, "--yes").stderr
    assert cli.json("restore", path, "--yes", "--without-ledger")["people"] == 1


def test_what_can_not_be_restored_changes_nothing(cli, tell, backup, tmp_path):
    backup()
    tell("ana", "I live in Oslo.")
    whole = (tmp_path / "backup.zip").read_bytes()
    with ZipFile(tmp_path / "backup.zip") as archive:
        manifest = json.loads(archive.read("manifest.json"))
        largest = max(archive.infolist(), key=lambda member: member.file_size)
    flipped = bytearray(whole)
    flipped[largest.header_offset + largest.file_size // 2] ^= 1
    for damaged in (b"", b"text", whole[:-100], flipped):
        (tmp_path / "bad.zip").write_bytes(damaged)
        assert "is damaged" in cli("restore", tmp_path / "bad.zip", "--yes").stderr
    for change, complaint in [
        ({"migrations": [["people", "9999_later"]]}, "newer version"),
        ({"database": "another"}, "SIGNOFF_DATABASE_URL"),
    ]:
        with ZipFile(tmp_path / "bad.zip", "w") as archive:
            archive.writestr("manifest.json", json.dumps(manifest | change))
        assert complaint in cli("restore", tmp_path / "bad.zip", "--yes").stderr
    assert "Not confirmed" in cli("restore", tmp_path / "backup.zip", input="n\n").stderr
    assert "exists already" in cli("backup", tmp_path / "backup.zip").stderr
    (ledger.folder() / ("0" * 32)).write_text('{"of": "person"}')
    assert "ledger entry" in cli("restore", tmp_path / "backup.zip", "--yes").stderr
    assert facts(cli, "ana")


def test_a_restore_is_refused_while_another_process_has_the_database(cli, person, backup):
    path = backup()
    if connection.vendor == "sqlite":
        other = sqlite3.connect(connection.settings_dict["NAME"])
    else:
        given = connection.get_connection_params() | {"application_name": "signoff other"}
        other = connection.Database.connect(**given)
    with closing(other):
        other.execute("SELECT count(*) FROM people_person").fetchall()
        assert "Stop the server" in cli("restore", path, "--yes").stderr


@pytest.mark.only_on("sqlite")
def test_a_damaged_database_is_replaced_and_the_ledger_alone_is_enough(cli, tell, backup):
    tell("ana", "I live in Oslo.")
    tell("bo", "I live in Lima.")
    path = backup()
    cli.json("forget", "--person", "ana", "--yes")
    connection.close()
    Path(connection.settings_dict["NAME"]).write_text("not a database " * 1000)
    assert cli.json("restore", path, "--yes")["erased_again"] == {"person": 1}
    assert [person.identifier for person in Person.objects.all()] == ["bo"]
