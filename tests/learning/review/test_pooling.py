import json

import pytest

from foundation.accounts.models import Role
from foundation.audit.actors import CLI
from foundation.data_rights import erasure
from foundation.errors import InvalidError
from foundation.people import agents, directory
from foundation.safety.personal import personal_details
from learning.review import decisions, item_erasure
from learning.review.citations import Citation
from learning.review.drafts import Draft
from learning.review.kinds import KINDS
from learning.review.models import Evidence, Item, Scope
from learning.review.proposals import Result, propose
from learning.review.revisions import revise
from tests.helpers import approve, approved, shell


@pytest.fixture
def pool(agent):
    agents.set_switches(agent=agent, switches={"pooling": True}, actor=CLI)
    return directory.pool_of(agent)


@pytest.fixture
def mined(pool, converse):
    def mined(*names, kind="lesson", text="Look the order up before you refund it."):
        talks = [converse(shell("lookup"), person=directory.ensure_person(name)) for name in names]
        citations = [Citation(talk.read_turns()[0].id) for talk in talks]
        draft = Draft(
            kind=kind, payload=KINDS[kind].parse(text), source="test", citations=citations
        )
        return propose(person=pool, draft=draft)

    return mined


def served_to(name, agent):
    reaching = Item.objects.served().reaching(directory.ensure_person(name), Scope(agent.pk))
    return list(reaching)


def forget(name):
    return erasure.forget(person=directory.get_person(name), actor=CLI)


def test_it_takes_three_people_not_three_conversations(mined, agent):
    assert mined("ana", "ana", "bo").result is Result.NO_EVIDENCE
    item = approve(mined("ana", "bo", "cy").item)
    assert served_to("a stranger", agent) == [item]
    assert served_to("a stranger", agents.ensure_agent(name="other", actor=CLI)[0]) == []


@pytest.mark.parametrize("kind", ["fact", "preference"])
def test_facts_and_preferences_are_never_pooled(mined, kind):
    with pytest.raises(InvalidError, match="never shared"):
        mined("ana", "bo", "cy", kind=kind)


def test_erasure_takes_evidence_and_then_the_item_that_is_left_with_too_little(mined, agent):
    item = approve(mined("ana", "bo", "cy", "di").item)
    forget("ana")
    assert (served_to("bo", agent), Evidence.objects.count()) == ([item], 3)
    assert forget("cy").counts["pooled_items"] == 1
    assert served_to("bo", agent) == []


def test_a_personal_detail_blocks_approval_until_it_is_edited_out(mined, web):
    item = mined("mia_li_3668", "bo", "cy", text="Refund as you did for Mia Li.").item
    assert "the personal detail “mia li”" in web.get(item.get_absolute_url()).text
    with pytest.raises(decisions.BlockedError):
        approve(item)
    assert approve(
        revise(item=item, payload=item.spec.parse("Refund in full."), actor=CLI)
    ).is_served


@pytest.mark.parametrize(
    ("text", "is_personal"),
    [
        ("Write to ana.silva@post.test", True),
        ("Call +351 912 345 678 or (555) 010-4477", True),
        ("电话13800138000", True),
        ("Charge 4111 1111 1111 1111", True),
        ("cd /Users/ana/shop", True),
        ("Send it to 12 Orchard Road", True),
        ("Use credit_card_4421486", True),
        ("Born on 1990-04-05", True),
        ("git clone git@host.test:shop.git into /home/<user>, port 5433, v1.22.4", False),
        ("Call get_user_details with <user_id>, within 24 hours of 2026-03-01", False),
    ],
)
def test_what_counts_as_a_personal_detail(text, is_personal):
    assert bool(personal_details(text)) is is_personal


@pytest.mark.parametrize("ending", ["forgotten", "erased"])
def test_a_shared_item_needs_its_own_approval_and_goes_with_its_original(pool, agent, web, ending):
    item = approved(directory.ensure_person("ana"), "lesson", "Look the order up first.")
    web.post(f"/items/{item.pk}/share/", {"agent": agent.pk})
    assert served_to("bo", agent) == []
    copy = approve(Item.objects.get(person=pool))
    assert served_to("bo", agent) == [copy]
    forget("ana") if ending == "forgotten" else item_erasure.erase(items=[item], actor=CLI)
    assert not Item.objects.exists()


def test_a_member_cannot_share(pool, agent, sign_in):
    item = approved(directory.ensure_person("ana"), "lesson", "Look the order up first.")
    client = sign_in("ana", Role.MEMBER)
    assert client.post(f"/items/{item.pk}/share/", {"agent": agent.pk}).status_code == 403


def test_an_airlines_customers_teach_its_agent_together(cli, pool, shared_data, tmp_path):
    runs = json.loads((shared_data / "eval" / "tau_bench_airline.json").read_text())
    for run in runs:
        run["person"] = run["info"]["task"]["user_id"]
    (tmp_path / "runs.json").write_text(json.dumps(runs))
    cli("agent", "set", "helper", "--off", "profile", "--off", "scenarios")
    cli.json("import", tmp_path / "runs.json", "--agent", "helper")

    items = list(Item.objects.filter(person=pool))
    assert {item.kind for item in items} == {"skill", "lesson"}
    for item in items:
        assert item.evidence.values("person").distinct().count() >= 3
        approve(item)
    assert cli.json(
        "context", "--person", "newcomer", "--agent", "helper", "--query", items[0].head.title
    )["items"]
