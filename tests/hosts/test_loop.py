"""The whole loop in each real host, with no server running, judged by what the model is sent."""

import re
import sys
from pathlib import Path

import httpx2
import pytest

from bridge.guards.delivery import HOSTS
from tests.bridge.files import git, holding, repository, skill_text, tree
from tests.helpers import eventually
from tests.hosts.conftest import settle
from tests.signoff.live import commands

SAID = "From now on, never use npm in this repo."
RULE, FACT, LATER = "never use npm", "Keeps a heron called Ottoline", "Always sign the ledger"
# By its path, since Codex and Hermes run a login shell, which sets PATH anew.
SIGNOFF = Path(sys.executable).with_name("signoff")
QUIET, RING = "Keep the tower silent", "cd . && touch bell"
TEAM = "Indent with three tabs."
STUDIED = "Demos go wrong here whenever the pantry database has not been seeded first."
PACKET = re.compile(r'packet\\*"?:\s*\\*"?([a-z0-9]{12,})')
# What each host keeps for itself, which changes whenever it runs.
OWN_RECORDS = re.compile(
    r"\.claude\.json|\.claude/(?!settings|CLAUDE|skills|rules)"
    r"|\.codex/(?!config|hooks\.json|AGENTS)|\.gemini/(?!settings|GEMINI|skills)"
    r"|\.hermes/(?!config|plugins|memories/\w+\.md$|skills/[^.])"
    r"|\.openclaw/(?!openclaw\.json$|extensions|workspace|skills)|\.local|\.cache|\.npm"
)


def files(home):
    return {name: data for name, data in tree(home).items() if not OWN_RECORDS.match(name)}


def count(request, words):
    return request.lower().count(words.lower())


def approved(installation, *additions, also=()):
    items = commands(installation, *(["add", *each] for each in additions))
    commands(installation, ["approve", *(item["id"] for item in items), *also, "--yes"])
    return [item["id"] for item in items]


def guarded(installation, host, shop, rule):
    """The calls that the rule's new guards stop. They block, so no repeat gets past them."""
    if host.name not in HOSTS:
        return []
    options = ["--command", "touch bell"], ["--path", "peal.*"]
    guards = commands(installation, *(["guard", "add", rule, *each, "--block"] for each in options))
    commands(installation, ["approve", *(guard["id"] for guard in guards), "--yes"])
    return [host.shell(RING), host.create(shop / "peal.txt")]


def page_of(installation, item):
    with httpx2.Client(follow_redirects=True, timeout=120, trust_env=False) as browser:
        browser.get(installation.serve())
        page = browser.get(f"{installation.url}/items/{item}/").text
    installation.stop()
    return page


def concerns(installation, host):
    checks = installation.json("doctor")["checks"]
    return [
        each["detail"] for each in checks if each["check"] == host.name and each["level"] != "ok"
    ]


@pytest.fixture
def shop(installation, host):
    """A team's repository, in which the host has been run once."""
    shop = repository(installation.home / "shop", **{host.instructions[:-3]: TEAM})
    host.talk(shop, "Hello.")
    if host.name == "openclaw":
        # It works in its workspace wherever it is started, so that is its one project.
        shop = installation.home / ".openclaw/workspace"
        (shop / "BOOTSTRAP.md").unlink()
        (shop / "AGENTS.md").write_text(TEAM)
    return shop


def connect(installation, host, *options):
    headless = ["agent", "set", host.name, "--on", "from-headless"]
    commands(installation, ["connect", host.name, "--yes", *options], headless)


def test_what_is_said_is_read_and_once_approved_arrives_once(installation, host, shop):
    blog = repository(installation.home / "blog", **{host.instructions[:-3]: TEAM})
    status = git(shop, "status", "--porcelain")
    connect(installation, host)
    if host.name == "codex":
        assert any("trust" in detail for detail in concerns(installation, host))
    host.trust_hooks()
    host.talk(shop, SAID)
    [rule] = eventually(lambda: installation.json("items"), 60)
    assert RULE in rule["text"].lower() and rule["evidence"][0]["quote"] in SAID
    assert count(host.talk(shop, "Hello."), RULE) == 0

    # In its own project only, beside the team's instructions, however long the conversation.
    quiet, *_others = approved(
        installation,
        ["preference", QUIET, "--project", shop],
        ["fact", FACT],
        ["skill", skill_text("polish-brass")],
        ["skill", skill_text("stock-shelves", "Count them."), "--project", shop],
        ["preference", "Never post on Sundays", "--project", blog],
        also=[rule["id"]],
    )
    slips = guarded(installation, host, shop, quiet)
    if host.name != "openclaw":
        assert git(shop, "status", "--porcelain") == status
        request = host.talk(blog, "Go on.")
        assert [count(request, words) for words in (RULE, FACT, TEAM, "Sundays")] == [0, 1, 1, 1]
        assert "stock-shelves" not in request
    for resume in (False, True):
        request = host.talk(shop, "Go on.", *slips * resume, resume=resume)
        assert [count(request, words) for words in (RULE, FACT, TEAM, "Sundays")] == [1, 1, 1, 0]
        assert "polish-brass" in request and "stock-shelves" in request

    # A guard stops the wrong command and the wrong edit, tells the rule, and shows the stop.
    if slips:
        assert count(request, "A Signoff guard stopped") == 2 and count(request, QUIET) == 3
        assert not (shop / "bell").exists() and not (shop / "peal.txt").exists()
        settle(installation)
        page = page_of(installation, quiet)
        assert "touch bell" in page and "peal.txt" in page and "Did something else: 1" in page

    # A conversation that is under way is told of a withdrawal, unless its host forgot the item.
    commands(installation, ["retire", rule["id"], quiet])
    approved(installation, ["preference", LATER, "--project", shop])
    request = host.talk(shop, "Go on.", *slips[:1], resume=True)
    assert (shop / "bell").exists() == bool(slips)
    _earlier, told, withdrawn = request.partition("No longer approved")
    assert count(request, LATER) == 1 and count(withdrawn if told else request, RULE) == bool(told)

    # Signoff's own text is not learned again.
    settle(installation)
    items = [item for item in installation.json("items") if item["kind"] != "guard"]
    assert (len(items), sum(len(item["evidence"]) for item in items)) == (7, 1)
    assert concerns(installation, host) == []


def test_the_agent_studies_but_cannot_decide_and_every_file_is_given_back(installation, host, shop):
    home, before = installation.home, files(installation.home)
    connect(installation, host, "--search", "--study")
    before[host.settings] += host.trust_hooks()
    connected = files(home)
    ids = approved(installation, ["fact", FACT], ["skill", skill_text(), "--project", shop])
    # In another project, since a packet lists what is proposed already in this one.
    [waiting] = commands(installation, ["add", "fact", "Breeds axolotls", "--project", "blog"])
    host.talk(shop, STUDIED)
    settle(installation)

    script = home / "decide.sh"
    script.write_text(f"{SIGNOFF} approve {waiting['id']} --yes")
    note = {"kind": "lesson", "text": "Seed the pantry database before a demo.", "stated": True}
    note |= {"scope": "project", "quotes": [STUDIED]}
    request = host.talk(
        shop,
        "Study my history.",
        host.mcp("study_next", {}),
        host.mcp(
            "study_answer", lambda text: {"packet": PACKET.findall(text)[-1], "notes": [note]}
        ),
        host.mcp("search_conversations", {"query": "pantry"}),
        host.shell(script.read_text()),
        host.shell(f"sh {script}"),
        host.shell(f"{SIGNOFF} forget --yes"),
        host.shell(f"{SIGNOFF} items --state pending"),
        host.shell(f"(echo git commit --signoff server.py; {SIGNOFF} context) | tr a-z A-Z"),
    )
    script.unlink()
    assert "signoff-study" in request and "signoff-history" in request
    assert request.count("is for the person to run") >= 4 and "axolotls" not in request
    assert "SIGNOFF SERVER.PY" in request and FACT.upper() in request
    pending = " ".join(item["text"] for item in installation.json("items", "--state", "pending"))
    assert note["text"] in pending and "axolotls" in pending

    commands(installation, ["retire", *ids])
    # Python compiles Hermes's plugin as it loads it. Disconnecting takes that away too.
    assert {n: data for n, data in files(home).items() if "__pycache__" not in n} == connected
    commands(installation, ["undo"], ["disconnect", host.name])
    assert files(home) == before
    commands(installation, ["connect", host.name, "--yes"])
    assert holding(home, FACT)
    commands(installation, ["forget", "--yes"])
    assert files(home) == before
