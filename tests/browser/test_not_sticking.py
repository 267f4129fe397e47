"""From a rule that keeps coming up to a guard that holds it."""

import json

from playwright.sync_api import expect

RULE = "Keep pull requests in draft until I say that they are ready."


def conversation(name, typed):
    arguments = json.dumps({"command": "git push && gh pr create --fill"})
    call = {"id": "1", "type": "function", "function": {"name": "Bash", "arguments": arguments}}
    messages = [
        {"role": "user", "content": f"Ship the {name} fix."},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "Created."},
        {"role": "user", "content": typed},
    ]
    return {"id": name, "messages": messages}


def test_a_rule_that_does_not_stick_gets_a_guard(installation, browser_page, tmp_path):
    page, history = browser_page, tmp_path / "history.json"
    installation.json("target", "add", "markdown", installation.home / "AGENTS.md")
    rule = installation.json("add", "preference", RULE)["id"]
    installation.json("approve", rule, "--yes")
    said = ["That pull request was meant to be a draft.", "Is the pull request still a draft?"]
    history.write_text(json.dumps([*map(conversation, ["cart", "coupon"], said)]))
    installation.json("import", history)

    page.goto(installation.serve())
    page.locator(".rows li", has_text="Not sticking").get_by_role("link").click()
    expect(page.get_by_text("The agent had this rule in 2 conversations")).to_be_visible()
    expect(page.locator(".cause q")).to_have_count(2)
    page.get_by_role("link", name="Add a guard").click()
    page.locator("[name=command]").fill("gh pr create")
    page.locator("[name=unless]").fill("--draft -d")
    page.get_by_role("button", name="Add for review").click()
    expect(page.get_by_text("git push && gh pr create --fill")).to_have_count(2)
    page.get_by_role("button", name="Approve").click()
    expect(page.get_by_role("button", name="Retire")).to_be_visible()

    assert not installation.json("guard", "check", "--command", "gh pr create")["allowed"]
    page.goto(f"{installation.url}/items/{rule}/")
    expect(page.get_by_text("in 2 of 2 since")).to_be_visible()
    expect(page.get_by_text("Not sticking")).to_have_count(0)
