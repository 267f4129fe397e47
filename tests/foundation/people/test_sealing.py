import pytest
from django.db import connection

from conversations.models import Conversation
from foundation.encryption import keys, master
from foundation.encryption.fields import Ciphertext
from foundation.encryption.sealing import Key, UnsealError, new_secret
from foundation.errors import SetupError
from foundation.people import directory
from foundation.people.models import Project


def stored_name(project):
    with connection.cursor() as cursor:
        cursor.execute("SELECT name FROM people_project WHERE id = %s", [project.pk])
        return bytes(cursor.fetchone()[0])


def test_a_value_opens_only_in_the_place_that_it_was_sealed_for():
    key = Key(new_secret())
    sealed = key.seal(b"Lisbon", "ab", "c")
    assert key.open(sealed, "ab", "c") == b"Lisbon"
    for wrong in (("a", "bc"), ("ab",), ("ab", "c", "")):
        with pytest.raises(UnsealError):
            key.open(sealed, *wrong)
    with pytest.raises(UnsealError):
        key.open(b"\x02" + sealed[1:], "ab", "c")


def test_the_database_holds_only_ciphertext(person):
    project = Project.objects.create(person=person, name="orchard")
    assert b"orchard" not in stored_name(project)
    assert Project.objects.get().name == "orchard"


def test_a_value_moved_to_another_row_does_not_open(person):
    first, second = (Project.objects.create(person=person, name=name) for name in "ab")
    Project.objects.filter(pk=second.pk).update(name=Ciphertext(stored_name(first)))
    with pytest.raises(UnsealError):
        _ = Project.objects.get(pk=second.pk).name


def test_a_query_cannot_write_plain_text(person):
    Project.objects.create(person=person, name="a")
    with pytest.raises(TypeError, match="sealed"):
        Project.objects.update(name="orchard")


def test_two_people_hash_the_same_value_differently(person):
    other = directory.ensure_person("ana")
    assert person.sealing_key().digest("x", "y") != other.sealing_key().digest("x", "y")


def test_text_that_is_not_valid_unicode_is_still_stored(converse):
    converse("half a pair \ud83d and a nul \x00")
    assert Conversation.objects.get().read_turns()[0].text == "half a pair ? and a nul \x00"


def test_a_wrong_master_key_is_refused(person, monkeypatch):
    keys.installation_key.cache_clear()
    monkeypatch.setenv("SIGNOFF_MASTER_KEY", "another key that is long enough to be one")
    with pytest.raises(SetupError, match="not the one"):
        keys.installation_key()


def test_a_missing_master_key_is_never_made_anew_over_data(person, monkeypatch, tmp_path):
    keys.installation_key.cache_clear()
    monkeypatch.setenv("SIGNOFF_MASTER_KEY_FILE", str(tmp_path / "gone.key"))
    with pytest.raises(SetupError, match="Put the file back"):
        keys.installation_key()
    assert not (tmp_path / "gone.key").exists()


def test_the_master_key_is_readable_by_its_owner_alone(person):
    assert master.key_file().stat().st_mode & 0o777 == 0o600
