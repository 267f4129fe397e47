import itertools

import keyring
import pytest
from django.db import connection
from keyring.backend import KeyringBackend

from features.operations import rotation
from foundation.audit.actors import CLI
from foundation.encryption import keys, keystores, master
from foundation.errors import SetupError
from foundation.people import directory
from foundation.people.models import Keyring, Person
from signoff import startup
from tests.helpers import race

ANOTHER = "another key that is long enough to be one"


class Keychain(KeyringBackend):
    """In place of this computer's."""

    priority = 1

    def __init__(self):
        self.entries, self.locked = {}, False

    def get_password(self, service, name):
        if self.locked:
            raise keyring.errors.KeyringLocked
        return self.entries.get((service, name))

    def set_password(self, service, name, password):
        self.get_password(service, name)
        self.entries[service, name] = password

    def delete_password(self, service, name):
        del self.entries[service, name]


@pytest.fixture(autouse=True)
def keychain(monkeypatch):
    monkeypatch.setattr(keyring.core, "_keyring_backend", Keychain())
    return keyring.get_keyring()


@pytest.fixture
def everyone(db, restart):
    """Makes three people, and gives the call that reads everyone's name as a new process would."""
    for name in "abc":
        directory.ensure_person(name)

    def everyone():
        restart()
        keys.installation_key()
        return "".join(sorted(person.identifier for person in Person.objects.all()))

    return everyone


def retired():
    return master.key_file().with_suffix(".key.retired")


def test_after_a_rotation_the_new_key_opens_all_and_the_old_one_nothing(cli, everyone):
    old = master.key_file().read_text()
    assert cli.json("rotate-key", "--yes")["rewrapped"] == 3
    assert retired().read_text() == old
    retired().unlink()
    assert everyone() == "abc"
    master.key_file().write_text(old)
    with pytest.raises(master.WrongKeyError):
        everyone()


def test_a_rotation_cut_short_at_any_step_loses_nothing_and_can_be_finished(everyone, monkeypatch):
    def failing_after(left, function):
        return lambda *given: function(*given) if next(left) > 0 else 1 / 0

    for steps in itertools.count():
        left, before = itertools.count(steps, -1), master.key_file().read_text()
        with monkeypatch.context() as crash:
            crash.setattr(rotation, "_under", failing_after(left, rotation._under))
            crash.setattr(keystores.Files, "write", failing_after(left, keystores.Files.write))
            try:
                rotation.rotate(actor=CLI)
                break
            except ZeroDivisionError:
                assert everyone() == "abc"
        rotation.rotate(actor=CLI)
        assert retired().read_text() == before
        retired().unlink()
        assert everyone() == "abc"
    assert steps == 8


def test_a_process_that_started_before_a_rotation_goes_on_working(everyone, monkeypatch):
    stale = master._known(("", "", str(master.key_file())))
    rotation.rotate(actor=CLI)
    retired().unlink()
    master._known.cache_clear()
    master._known(("", "", str(master.key_file())))[:] = stale
    directory.ensure_person("d")
    assert everyone() == "abcd"


@pytest.mark.django_db(transaction=True)
def test_people_who_arrive_during_a_rotation_are_not_left_under_the_old_key(everyone):
    def arrive(names):
        return lambda: [directory.ensure_person(name) for name in names] and None

    *arrivals, count = race(arrive("defg"), arrive("hijk"), lambda: rotation.rotate(actor=CLI))
    assert arrivals == [None, None]
    assert count >= 3
    retired().unlink()
    assert everyone() == "abcdefghijk"


def test_a_key_from_the_environment_is_rotated_by_giving_both(cli, everyone, monkeypatch):
    old = master.key_file().read_text()
    master.key_file().unlink()
    monkeypatch.setenv("SIGNOFF_MASTER_KEY", old)
    assert "set SIGNOFF_OLD_MASTER_KEY" in cli("rotate-key").stderr

    # A host that has restarted with both must not lock out one that has not yet.
    monkeypatch.setenv("SIGNOFF_MASTER_KEY", ANOTHER)
    monkeypatch.setenv("SIGNOFF_OLD_MASTER_KEY", old)
    directory.ensure_person("d")
    assert rotation.people_not_under(master.parse(old.strip(), "")) == []

    assert cli.json("rotate-key")["rewrapped"] == 4
    monkeypatch.delenv("SIGNOFF_OLD_MASTER_KEY")
    assert everyone() == "abcd"
    assert not master.key_file().exists()


def test_a_staged_key_changes_nothing_until_the_rotation(cli, everyone):
    staged = cli.json("rotate-key", "--stage")["staged"]
    assert rotation.people_not_under(master.current()) == []
    coming = master.key_file().with_name(staged.rpartition("/")[2]).read_text()
    cli.json("rotate-key")
    assert master.key_file().read_text() == coming


def test_the_key_moves_into_the_keychain_is_rotated_there_and_moves_back(cli, everyone, keychain):
    first = master.key_file().read_text().strip()
    assert "keychain" in cli.json("keychain", "store")["master_key"]
    assert list(keychain.entries.values()) == [first]
    cli.json("rotate-key", "--yes")
    assert everyone() == "abc"
    on_disk = "".join(path.read_text() for path in master.key_file().parent.iterdir())
    assert not any(key in on_disk for key in keychain.entries.values())

    cli.json("keychain", "release")
    assert (keychain.entries, retired().read_text().strip(), everyone()) == ({}, first, "abc")


def test_a_locked_or_emptied_keychain_loses_no_key_and_makes_none(cli, everyone, keychain):
    keychain.locked = True
    assert "Unlock it" in cli("keychain", "store").stderr
    assert everyone() == "abc"
    keychain.locked = False
    cli.json("keychain", "store")
    keychain.entries.clear()
    with pytest.raises(SetupError, match="can't be read from the system keychain"):
        everyone()
    assert keychain.entries == {}


def test_no_key_is_made_for_people_whose_keyring_is_gone(everyone):
    Keyring.objects.all().delete()
    master.key_file().unlink()
    with pytest.raises(SetupError, match="Restore it from a backup"):
        everyone()
    assert not master.key_file().exists()


@pytest.mark.parametrize("key", [ANOTHER, "short", "", None])
def test_nothing_is_migrated_under_a_wrong_or_missing_key(everyone, restart, key):
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM django_migrations WHERE app = 'operations'")
    master.key_file().unlink() if key is None else master.key_file().write_text(key)
    restart()
    with pytest.raises(SetupError, match="master key"):
        startup.migrate()
    assert startup.is_behind()
    assert master.key_file().exists() == (key is not None)
