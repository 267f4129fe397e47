"""From an upload to rules in an agent's file, by a model's study and by what keeps being said."""

import json

from playwright.sync_api import expect

from tests.helpers import eventually
from tests.learning.study.notes import note

DRAFTS = "Open pull requests as drafts."
SAID = [
    ["open a draft PR", "update the changelog please"],
    ["draft PR please", "now update the changelog"],
    ["rename the cart module", "ok, update the changelog"],
]


def test_a_history_is_studied_and_a_repeat_becomes_a_rule(installation, browser_page, llm):
    page, notes = browser_page, installation.home / "AGENTS.md"
    llm.say({"notes": [note(DRAFTS, "open a draft PR", "draft PR please", stated=False)]})
    installation.env |= {
        "SIGNOFF_LLM_URL": f"{llm.url}/v1",
        "SIGNOFF_LLM_MODEL": "test-model",
        "SIGNOFF_LLM_LARGE_IMPORT": "100",
    }
    installation.json("target", "add", "markdown", notes)
    history = [
        {"id": f"c{n}", "messages": [{"role": "user", "content": text} for text in typed]}
        for n, typed in enumerate(SAID)
    ]
    upload = {"name": "h.json", "mimeType": "text/plain", "buffer": json.dumps(history).encode()}
    page.goto(installation.serve())
    page.get_by_label("Files").set_input_files(upload)
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("Studying 3 conversations would take")).to_be_visible(timeout=60_000)
    assert llm.requests == []

    page.get_by_role("button", name="Study them").click()
    eventually(lambda: page.goto(installation.url) and page.locator(".rows li").count())
    expect(page.locator("mark")).to_have_count(2)
    page.get_by_role("button", name="Approve").first.click()
    eventually(lambda: notes.exists() and DRAFTS in notes.read_text())

    page.get_by_text("More", exact=True).click()
    page.get_by_role("link", name="Repeats").click()
    expect(page.get_by_text("Said in 3 conversations")).to_be_visible(timeout=60_000)
    rule = page.get_by_label("The rule").input_value()
    assert rule.startswith("Update the changelog")
    page.wait_for_timeout(1000)
    page.keyboard.press("a")
    expect(page.get_by_text("is now a rule")).to_be_visible()
    eventually(lambda: rule in notes.read_text())
