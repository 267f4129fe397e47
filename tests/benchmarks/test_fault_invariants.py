from dataclasses import replace

import pytest

from benchmarks.faults.invariants import CONTEXT, NOTES, violations
from benchmarks.faults.ledger import OWN_TEXT, Decision, Holdings, Ledger, Sighting, StoredItem

TEXT = "Uses Zqaaaaaaaa"
LINE = f"- {TEXT} <!-- signoff:0123456789.abcdef -->\n"
FILE = f"{OWN_TEXT}\n<!-- signoff:begin aaaaaaaaaa -->\n{LINE}<!-- signoff:end aaaaaaaaaa 12 -->\n"
ITEM = StoredItem("i1", "ada", "fact", "active", TEXT, approvals=1)
APPROVAL = Decision("ada", "i1", TEXT, "approve", sent=10, answered=11)


def sound():
    ledger = Ledger(
        conversations={("ada", "c1"): ["Hello", "Hi"], ("bob", "c2"): ["Gone"]},
        proposals={"i1": "ada"},
        decisions=[APPROVAL],
        sightings=[Sighting("ada", CONTEXT, TEXT, 12, 13, ("i1",))],
        erasing={"bob"},
        erased={"bob": 20},
        accepted=[("bob", 19)],
    )
    held = Holdings(
        people={"ada"},
        conversations=[("ada", "c1", ["Hello", "Hi"])],
        items=[ITEM],
        files={("ada", NOTES): FILE, ("bob", NOTES): OWN_TEXT},
    )
    return ledger, held


def saw(place, text, at=12, person="ada", items=()):
    seen = Sighting(person, place, text, at, at + 1, items)
    return lambda ledger, held: ledger.sightings.append(seen)


def holds(**fields):
    return lambda ledger, held: vars(held).update(fields)


def retired_and_then_served(ledger, held):
    ledger.decisions.append(replace(APPROVAL, verb="retire", sent=11, answered=11.5))


def test_a_sound_run_has_no_violations():
    assert not any(violations(*sound()).values())


@pytest.mark.parametrize(
    ("check", "harm"),
    [
        ("lost", holds(conversations=[])),
        ("lost", holds(conversations=[("ada", "c1", ["Hello"])])),
        ("lost", holds(unread=["c1"])),
        ("lost", holds(items=[])),
        ("lost", holds(items=[replace(ITEM, state="pending")])),
        ("lost", holds(items=[replace(ITEM, state="superseded")])),
        ("doubled", holds(items=[ITEM, replace(ITEM, id="i2", state="pending")])),
        ("doubled", holds(items=[replace(ITEM, approvals=2)])),
        ("doubled", holds(conversations=[("ada", "c1", ["Hello", "Hi", "Hi"])])),
        ("doubled", saw(NOTES, FILE.replace(LINE, LINE * 2))),
        ("half written", saw(NOTES, "")),
        ("half written", saw(NOTES, FILE[:-20])),
        ("half written", saw(NOTES, FILE + FILE.removeprefix(OWN_TEXT))),
        ("half written", saw("some-skill", "---\nname: some-skill\n---\n1. Look")),
        ("half written", holds(files={("ada", NOTES): OWN_TEXT})),
        ("erased and back", holds(people={"ada", "bob"})),
        ("erased and back", holds(leftovers=["the raw file of upload u1"])),
        ("erased and back", holds(rows={"bob": 1})),
        ("erased and back", holds(files={("bob", NOTES): FILE})),
        ("erased and back", lambda ledger, held: ledger.accepted.append(("bob", 21))),
        ("erased and back", saw(CONTEXT, TEXT, at=21, person="bob")),
        ("served unapproved", saw(CONTEXT, TEXT, at=8)),
        ("served unapproved", saw(CONTEXT, "", items=("i2",))),
        ("served unapproved", saw(CONTEXT, TEXT, person="bob")),
        ("served unapproved", saw(NOTES, FILE.replace("Zqaaaaaaaa", "Zqbbbbbbbb"))),
        ("served unapproved", retired_and_then_served),
    ],
)
def test_each_harm_is_found_by_its_check(check, harm):
    ledger, held = sound()
    harm(ledger, held)
    assert violations(ledger, held)[check]
