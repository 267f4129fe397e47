"""The whole loop in each real host, with no server running, judged by what the model is sent."""

import re

from tests.bridge.files import git, repository, skill_text, tree
from tests.helpers import eventually
from tests.hosts.conftest import settle
from tests.signoff.live import commands

SAID = "From now on, never use npm in this repo."
RULE, FACT, LATER = "never use npm", "Keeps a heron called Ottoline", "Always sign the ledger"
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


def approved(installation, *additions):
    items = commands(installation, *(["add", *each] for each in additions))
    commands(installation, ["approve", *(item["id"] for item in items), "--yes"])
    return [item["id"] for item in items]


def doctor(installation, host):
    checks = installation.json("doctor")["checks"]
    return [(each["level"], each["detail"]) for each in checks if each["check"] == host.name]


def test_the_loop(installation, host):
    home = installation.home
    shop, blog = (repository(home / name, **{host.instructions[:-3]: TEAM}) for name in "sb")
    host.talk(shop, "Hello.")
    if host.name == "openclaw":
        # It works in its workspace wherever it is started, so that is the one project.
        shop, blog = home / ".openclaw/workspace", blog
        (shop / "BOOTSTRAP.md").unlink()
        (shop / "AGENTS.md").write_text(TEAM)
    before, status = files(home), git(shop, "--no-optional-locks", "status", "--porcelain")
    connect = ["connect", host.name, "--yes", "--search", "--study"]
    commands(installation, connect, ["agent", "set", host.name, "--on", "from-headless"])
    if host.name == "codex":
        assert any(
            "trust" in detail for level, detail in doctor(installation, host) if level != "ok"
        )
    trust = host.trust_hooks()
    before[host.settings] += trust
    connected = files(home)

    # A conversation is read.
    host.talk(shop, SAID)
    [rule] = eventually(lambda: installation.json("items"), 60)
    assert RULE in rule["text"].lower() and rule["evidence"][0]["quote"] in SAID
    assert count(host.talk(shop, "Hello."), RULE) == 0

    # What is approved arrives once, in its own project, beside the team's instructions.
    commands(installation, ["approve", rule["id"], "--yes"])
    ids = approved(
        installation,
        ["fact", FACT],
        ["skill", skill_text("polish-brass")],
        ["skill", skill_text("stock-shelves", "Count them."), "--project", shop],
        ["preference", "Never post on Sundays", "--project", blog],
    )
    for resume in (False, True, True):
        request = host.talk(shop, "Go on.", resume=resume)
        assert [count(request, words) for words in (RULE, FACT, TEAM, "Sundays")] == [1, 1, 1, 0]
        assert "polish-brass" in request and "stock-shelves" in request
    if host.name != "openclaw":
        assert git(shop, "--no-optional-locks", "status", "--porcelain") == status
        request = host.talk(blog, "Go on.")
        assert [count(request, words) for words in (RULE, FACT, TEAM, "Sundays")] == [0, 1, 1, 1]
        assert "stock-shelves" not in request

    # A conversation that is under way learns of what changed.
    host.talk(shop, "Begin.")
    commands(installation, ["retire", rule["id"]])
    ids += approved(installation, ["preference", LATER, "--project", shop])
    request = host.talk(shop, "Go on.", resume=True)
    _earlier, told, withdrawn = request.partition("No longer approved")
    assert count(request, LATER) == 1 and count(withdrawn if told else request, RULE) == bool(told)

    # An MCP tool works. Deciding, erasing and reading the inbox do not, and ordinary work does.
    [waiting] = commands(installation, ["add", "fact", "Breeds axolotls"])
    script = home / "decide.sh"
    script.write_text(f"signoff approve {waiting['id']} --yes")
    request = host.talk(
        shop,
        "Do it.",
        host.mcp("search_conversations", {"query": "npm"}),
        host.shell(script.read_text()),
        host.shell(f"sh {script}"),
        host.shell("signoff forget --yes"),
        host.shell("signoff items --state pending"),
        host.shell(
            "echo git commit --signoff server.py | tr a-z A-Z; signoff context | tr a-z A-Z"
        ),
    )
    script.unlink()
    assert "signoff-history" in request and "axolotls" not in request
    assert request.count("is for the person to run") >= 4
    assert "SIGNOFF SERVER.PY" in request and FACT.upper() in request

    # Signoff's own text is not learned again.
    settle(installation)
    items = installation.json("items")
    assert [item["id"] for item in items if item["state"] == "pending"] == [waiting["id"]]
    assert sum(len(item["evidence"]) for item in items) == 1
    assert [each for each in doctor(installation, host) if each[0] != "ok"] == []

    # The study skill completes.
    host.talk(shop, STUDIED)
    settle(installation)
    note = {"kind": "lesson", "text": "Seed the pantry database before a demo.", "stated": True}
    note |= {"scope": "project", "quotes": [STUDIED]}
    request = host.talk(
        shop,
        "Study my history.",
        host.mcp("study_next", {}),
        host.mcp(
            "study_answer", lambda text: {"packet": PACKET.findall(text)[-1], "notes": [note]}
        ),
    )
    assert "signoff-study" in request and STUDIED in request
    studied = [item for item in installation.json("items") if note["text"] in item["text"]]
    assert [item["state"] for item in studied] == ["pending"]

    # Every file is left as it was.
    commands(installation, ["retire", *ids])
    assert files(home) == connected
    approved(installation, ["fact", "Rows on Tuesdays"], ["lesson", "Oil it", "--project", shop])
    commands(installation, ["disconnect", host.name])
    assert files(home) == before
    commands(installation, connect, ["forget", "--yes"])
    assert files(home) == before
    request = host.talk(shop, "Hello.")
    assert TEAM in request and "Tuesdays" not in request and "search_conversations" not in request
