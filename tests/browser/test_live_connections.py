"""One preference, from a posted conversation to every place that an agent reads, and back."""

import json
import subprocess

import httpx2
from playwright.sync_api import expect

from tests.bridge.files import seed
from tests.helpers import eventually
from tests.signoff.live import commands, over_http

OWN_WORDS = b"# Mine\r\n\r\nKeep this line as it is."
# Where each host reads a rule: for every project, and inside one.
HOSTS = {
    "claude-code": (".claude/CLAUDE.md", None),
    "codex": (".codex/AGENTS.md", "AGENTS.md"),
    "cursor": (".cursor/rules/signoff.mdc", ".cursor/rules/signoff.mdc"),
    "gemini-cli": (".gemini/GEMINI.md", "GEMINI.md"),
    "hermes": (".hermes/memories/MEMORY.md", None),
    "openclaw": (".openclaw/workspace/AGENTS.md", None),
}
EVERYWHERE = "From now on, never force-push in any project."
IN_SHOP = "From now on, never use npm in this repo."


def files_under(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_approval_reaches_every_agent_and_retiring_takes_it_back(installation, browser_page):
    page, home = browser_page, installation.home
    shop, blog = home / "shop", home / "blog"
    for path in (home / ".claude/CLAUDE.md", shop / "AGENTS.md", blog / "AGENTS.md"):
        path.parent.mkdir()
        path.write_bytes(OWN_WORDS)
    seed(home / ".openclaw/workspace")
    made, *_connected = commands(
        installation,
        ["token", "create", "--agent", "helper", "--learn"],
        *(["connect", host, "--yes"] for host in HOSTS),
        *(
            ["target", "add", host, project, "--project", project]
            for host, (_everywhere, local) in HOSTS.items()
            for project in (shop, blog)
            if local
        ),
    )
    page.goto(installation.serve())
    headers = {"Authorization": f"Bearer {made['token']}"}
    api = httpx2.Client(
        base_url=f"{installation.url}/api/v1", headers=headers, timeout=120, trust_env=False
    )
    settings = json.loads((home / ".claude/settings.json").read_text())
    hook = settings["hooks"]["SessionStart"][0]["hooks"][0]["command"]

    def served(project):
        """What an agent in this folder gets over REST, over MCP, and in files or from the hook."""

        async def talk(client):
            return await client.call_tool("get_context", {"project": str(project)})

        event = json.dumps({"hook_event_name": "SessionStart", "cwd": str(project)})
        printed = subprocess.run(
            hook, shell=True, input=event, capture_output=True, text=True
        ).stdout
        loaded = home / ".claude/CLAUDE.md", project / "AGENTS.md"
        return [
            api.post("/context", json={"project": str(project)}).json()["text"],
            over_http(installation, made["token"], talk).structured_content["text"],
            json.loads(printed or "{}").get("hookSpecificOutput", {}).get("additionalContext", "")
            + "".join(path.read_text() for path in loaded if b"signoff:" in path.read_bytes()),
        ]

    def holding(words):
        return {path for path, content in files_under(home).items() if words in content}

    before = files_under(home)
    messages = [{"role": "user", "content": text} for text in (EVERYWHERE, IN_SHOP)]
    assert api.post("/conversations", json={"cwd": str(shop), "messages": messages}).is_success
    eventually(lambda: api.get("/proposals").json()["count"] == 2)
    waiting = api.get("/proposals").json()["items"]
    for item in waiting:
        assert api.post(f"/items/{item['id']}/approve", json={"revision": 1}).status_code == 403
    assert served(shop) == ["", "", ""]
    assert files_under(home) == before

    page.reload()
    for _item in waiting:
        title = page.locator("#card-title").inner_text()
        page.keyboard.press("a")
        expect(page.get_by_text(f"Approved “{title}”").first).to_be_visible()
    assert all("force-push" in text and "npm" in text for text in served(shop))
    assert all("force-push" in text and "npm" not in text for text in served(blog))
    everywhere = {home / path for path, _local in HOSTS.values()}
    in_shop = {shop / local for _path, local in HOSTS.values() if local}
    eventually(lambda: (holding(b"force-push"), holding(b"use npm")) == (everywhere, in_shop))

    for item in waiting:
        page.goto(item["url"])
        page.get_by_role("button", name="Retire").click()
        expect(page.get_by_role("button", name="Restore")).to_be_visible()
    assert served(shop)[:2] == ["", ""]
    eventually(lambda: files_under(home) == before)
    assert served(shop) == ["", "", ""]
    api.close()
