"""The whole job, as a person does it: a real server, Chromium and the keyboard."""

import json
import sqlite3
from contextlib import closing

from playwright.sync_api import expect

from tests.helpers import eventually

MARKER = "Zanzibarton"
OWN_NOTES = b"# My notes\r\n\r\nKeep this as it is."


def session(number, *typed):
    """A Claude Code session in which the same three commands are run."""
    commands = ("make format", "make lint", "make test")
    said = [("user", typed[0])]
    for n, command in enumerate(commands):
        use = {
            "type": "tool_use",
            "id": f"t{number}{n}",
            "name": "Bash",
            "input": {"command": command},
        }
        result = {"type": "tool_result", "tool_use_id": use["id"], "content": "ok"}
        said += [("assistant", [use]), ("user", [result])]
    said += [("assistant", "All green."), *(("user", text) for text in typed[1:])]
    return "\n".join(
        json.dumps(
            {
                "type": role,
                "sessionId": f"session-{number}",
                "uuid": f"u-{number}-{n}",
                "parentUuid": f"u-{number}-{n - 1}" if n else None,
                "timestamp": f"2026-03-0{number}T09:00:{n:02}Z",
                "cwd": "/srv/invented/shop",
                "message": {"role": role, "content": content},
            }
        )
        for n, (role, content) in enumerate(said)
    ).encode()


def files_holding(folder, *needles):
    return [
        path.name
        for path in folder.rglob("*")
        if path.is_file() and any(needle in path.read_bytes() for needle in needles)
    ]


def test_import_review_deliver_audit_and_forget(installation, browser_page):
    page, data = browser_page, installation.data
    notes, skills = installation.home / "CLAUDE.md", installation.home / "skills"
    notes.write_bytes(OWN_NOTES)
    installation.json("target", "add", "markdown", notes)
    installation.json("target", "add", "skills", skills, "--project", "shop")
    marker = MARKER.encode(), MARKER.lower().encode()

    installation.env["SIGNOFF_MINING_DELAY_SECONDS"] = "0.5"
    page.goto(installation.serve())
    sessions = [
        session(1, "Tidy the cart module.", f"Thanks. I live in {MARKER}."),
        session(2, "Add a coupon field.", "Thanks."),
        session(3, "Fix the tax rounding.", "Thanks."),
    ]
    uploads = [
        {"name": f"{n}.jsonl", "mimeType": "text/plain", "buffer": content}
        for n, content in enumerate(sessions)
    ]
    page.get_by_label("Files").set_input_files(uploads)
    page.get_by_role("button", name="Import", exact=True).click()
    assert files_holding(data, *marker) == []
    expect(page.get_by_text("New conversations: 1")).to_have_count(3)

    eventually(lambda: page.goto(installation.url) and page.locator(".rows li").count() == 2)
    for done in ("1 of 2 done", "2 of 2 done"):
        page.keyboard.press("a")
        expect(page.get_by_text(done)).to_be_visible()
    expect(page.locator(".last")).to_contain_text("delivered")
    eventually(lambda: marker[0] in notes.read_bytes())
    (skill,) = eventually(lambda: list(skills.glob("*/SKILL.md")))
    assert "make lint" in skill.read_text()
    assert files_holding(data, *marker) == []

    page.get_by_text("Knowledge", exact=True).click()
    page.get_by_role("link", name="Facts").click()
    page.get_by_role("link", name=f"Lives in {MARKER}").click()
    expect(page.locator("mark")).to_contain_text(f"I live in {MARKER}")
    expect(page.get_by_text("Revision 1 · approved")).to_contain_text(" · me")
    expect(page.locator("main")).to_contain_text("CLAUDE.md")

    with closing(sqlite3.connect(data / "signoff.sqlite3")) as database:
        ((wrapped_key,),) = database.execute("SELECT wrapped_key FROM people_person")
    assert files_holding(data, wrapped_key) != []
    page.get_by_text("More", exact=True).click()
    page.get_by_role("link", name="My data").click()
    page.get_by_label("Type “forget” to confirm").fill("forget")
    page.get_by_role("button", name="Forget me").click()
    expect(page.get_by_role("heading", name="Erasure receipt")).to_be_visible()
    assert notes.read_bytes() == OWN_NOTES
    assert not skill.parent.exists()
    assert files_holding(data, wrapped_key, *marker) == []
