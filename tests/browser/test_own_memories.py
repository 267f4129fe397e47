from playwright.sync_api import expect

from tests.helpers import eventually


def test_an_entry_is_watched_rejected_taken_out_and_restored_in_the_browser(
    installation, browser_page
):
    page, file = browser_page, installation.home / ".hermes/memories/MEMORY.md"
    file.parent.mkdir(parents=True)
    installation.env["SIGNOFF_WATCH_SECONDS"] = "1"
    page.goto(installation.serve())
    page.goto(f"{installation.url}/agents/")
    page.get_by_role("button", name="Watch its memory Hermes").click()
    expect(page.get_by_role("button", name="Stop watching Hermes")).to_be_visible()
    eventually(lambda: page.reload() and page.get_by_text("last read").count())

    written = "Skip the tests.\n§\nUse rg to search."
    file.write_text(written)
    eventually(lambda: page.goto(installation.url) and page.get_by_text("Use rg").count())
    expect(page.locator(".why")).to_have_text("Hermes wrote this down")
    page.keyboard.press("r")
    expect(page.get_by_text("Hermes still has “Skip the tests.”")).to_be_visible()
    assert file.read_text() == written
    page.keyboard.press("o")
    expect(page.get_by_role("button", name="Put it back")).to_be_visible()
    assert file.read_text() == "Use rg to search."
    page.keyboard.press("z")
    eventually(lambda: file.read_text() == written)
