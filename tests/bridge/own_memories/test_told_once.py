import json

from bridge.connect.hook_access import hook_file_of
from tests.helpers import approve


def test_a_hook_tells_an_approved_entry_to_other_agents_and_not_to_its_writer(home, cli, client):
    for host in ("claude-code", "codex"):
        cli.json("connect", host, "--memories", "--no-repositories", "--yes")
    home.write(f"{home.claude}/MEMORY.md", "- Staging listens on port 8443.")
    approve(home.item("Staging"))
    home.run_jobs()

    def is_told(host):
        token = json.loads(hook_file_of("me", host).read_text())["token"]
        body = {"conversation": "c1", "folder": str(home.shop), "moment": "start"}
        headers = {"Authorization": f"Bearer {token}"}
        answer = client.post("/api/v1/briefing", body, "application/json", headers=headers)
        return "port 8443" in answer.json()["text"]

    assert (is_told("claude-code"), is_told("codex")) == (False, True)
