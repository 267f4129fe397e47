import csv
import io

import pytest

from foundation.accounts.models import Role
from foundation.audit import chain
from foundation.audit.actors import CLI
from foundation.audit.models import ChainEnd, Entry
from foundation.data_rights import erasure
from foundation.people import directory
from tests.helpers import approved, pending


@pytest.fixture
def log(person):
    for text in ("Use tabs.", "Be brief."):
        approved(person, "preference", text)
    chain.extend()


def entry(position):
    return Entry.objects.filter(position=position)


def test_the_chain_holds_after_an_erasure(log, person, cli):
    erasure.forget(person=person, actor=CLI)
    verdict = cli.json("audit", "verify")
    assert (verdict["ok"], verdict["entries"]) == (True, Entry.objects.count())


def swap():
    entry(2).update(position=99)
    entry(3).update(position=2)
    entry(99).update(position=3)


def cut_and_mend():
    entry(4).delete()
    ChainEnd.objects.update(position=3, link=entry(3).get().link)


@pytest.mark.parametrize(
    ("tamper", "cause"),
    [
        (lambda: entry(2).update(actor="user:7"), "Entry 2 of the chain was changed"),
        (lambda: entry(2).delete(), "Entry 2 of the chain is missing"),
        (swap, "Entry 2 of the chain was changed"),
        (lambda: entry(4).delete(), "Entry 4 of the chain is missing"),
        (cut_and_mend, "cut off"),
        (lambda: ChainEnd.objects.all().delete(), "cut off"),
        (lambda: Entry.objects.create(action="item.approved", actor="cli:"), "was changed"),
    ],
)
def test_tampering_shows_even_after_more_is_written(log, person, cli, tamper, cause):
    tamper()
    pending(person, "preference", "Answer in French.")
    result = cli("audit", "verify")
    assert result.exit_code == 1
    assert cause in result.stderr


def test_an_end_that_was_kept_elsewhere_shows_a_log_that_was_wound_back(log, person):
    kept = chain.verify().end
    pending(person, "preference", "Answer in French.")
    assert chain.verify(kept).problem == ""
    assert "does not contain" in chain.verify("0" * 64).problem


def test_the_csv_holds_no_formula(sign_in):
    client = sign_in("=cmd|' /C calc'!A0", Role.AUDITOR)
    rows = list(
        csv.DictReader(io.StringIO(client.get("/audit/?format=csv").content.decode("utf-8-sig")))
    )
    assert [(row["action"], row["user"][:2]) for row in rows] == [("audit.exported", "'=")]


def test_looking_at_another_persons_data_is_audited_once_a_sitting(web, person):
    own = pending(person, "fact", "Is a nurse")
    theirs = pending(directory.ensure_person("ana"), "fact", "Has a cat")
    viewed = Entry.objects.filter(action="person.viewed").values_list("person_ref", flat=True)
    web.get(own.get_absolute_url())
    web.get("/people/")
    assert list(viewed.all()) == []
    web.get("/")
    web.get(theirs.get_absolute_url())
    assert list(viewed.all()) == [theirs.person_id]
