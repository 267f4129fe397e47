from foundation.audit.actors import CLI
from foundation.people import directory
from foundation.people.agents import ensure_agent, get_agent, set_switches
from foundation.people.models import Agent, Person
from learning.review.kinds import listed_kinds
from learning.review.models import Item
from learning.review.shares import share
from learning.review.states import State
from signoff.demo import removal
from tests.helpers import pending


def test_the_demo_works_on_every_page_and_nowhere_touches_my_data_or_files(
    cli, web, person, run_jobs, tmp_path
):
    mine = pending(person, "fact", "Keeps bees in Tallinn")
    web.post("/demo/")
    run_jobs()
    demo = directory.get_person("demo")
    items = Item.objects.filter(person=demo)
    assert {item.kind for item in items} >= {kind.name for kind in listed_kinds()}
    assert {item.state for item in items} == set(State.values)
    assert items.filter(kind="scenario", state=State.PENDING).exists()
    for item in items:
        card = web.get(f"/items/{item.pk}/")
        assert card.status_code == 200
        assert "/agents/targets/new/" not in card.text

    inbox = web.get("/").text
    assert "allergic to peanuts" in inbox
    assert mine.head.text not in inbox
    assert 'value="undo"' not in inbox
    assert "Lives in Lisbon" in web.get("/playground/").text
    assert "Dream now" in web.get("/dreams/").text
    assert "Run now" in web.get("/curator/").text
    assert "tide tables" in web.get("/search/?q=tide").text
    assert "AGENTS.md" in web.get("/agents/").text
    assert "Lisbon" in (removal.folder() / "AGENTS.md").read_text()

    real = tmp_path / "CLAUDE.md"
    refused = web.post("/agents/targets/new/", {"type": "markdown", "location": real})
    assert "The demo is invented" in refused.text
    assert web.get("/agents/hosts/claude-code/").status_code == 409
    assert not real.exists()

    for url in ("/", "/knowledge/fact/", "/conversations/", "/dreams/", "/playground/", "/agents/"):
        page = web.get(url, {"person": "everyone"}).text
        assert not any(word in page for word in ("peanuts", "Lisbon", "Notes from", "demo/AGENTS"))
    assert mine.head.text in web.get("/?person=everyone").text

    agent = get_agent("demo")
    set_switches(agent=agent, switches={"pooling": True}, actor=CLI)
    share(item=items.filter(kind="methodology").first(), agent=agent, actor=CLI)
    assert cli.json("demo")["items"]["scenario"] == items.filter(kind="scenario").count()
    web.post("/demo/remove/")
    assert list(Person.objects.all()) == [person]
    assert not Agent.objects.exists()
    assert not removal.folder().exists()
    assert mine.head.text in web.get("/").text


def test_removing_the_demo_spares_real_peoples_agent_of_the_same_name(cli, converse):
    agent, _new = ensure_agent(name="demo", actor=CLI)
    converse("Hello.", agent=agent)
    pool = directory.pool_of(agent)
    directory.ensure_person("demo")
    cli.json("forget", "--person", "demo", "--yes")
    assert directory.find_person("demo") is None
    assert Person.objects.filter(pk=pool.pk).exists()
