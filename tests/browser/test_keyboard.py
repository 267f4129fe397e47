import pytest
from playwright.sync_api import expect

TEXTS = ["Use tabs.", "Be brief.", "Answer in French."]


@pytest.fixture
def inbox(installation, browser_page):
    script = (
        "from signoff.startup import load_django; load_django()\n"
        "from foundation.people.directory import ensure_person\n"
        "from tests.helpers import pending\n"
        f"for text in {TEXTS}: pending(ensure_person('me'), 'preference', text)"
    )
    installation.python(script)
    browser_page.goto(installation.serve())
    return browser_page


def press(page, key, then):
    page.keyboard.press(key)
    expect(page.locator("#card-title")).to_have_text(then)


def test_the_inbox_can_be_cleared_by_keyboard(inbox):
    page = inbox
    press(page, "j", TEXTS[1])
    press(page, "k", TEXTS[0])
    press(page, "r", TEXTS[1])
    expect(page.locator("#card-title")).to_be_focused()
    press(page, "z", TEXTS[0])

    page.keyboard.press("e")
    expect(page.locator("#editor textarea")).to_be_focused()
    page.keyboard.press("Control+a")
    page.keyboard.type("Use real tabs, as a rule.")
    press(page, "Control+Enter", "Use real tabs, as a rule.")

    page.keyboard.press("x")
    press(page, "j", TEXTS[1])
    page.keyboard.press("x")
    page.get_by_role("button", name="Approve selected").click()
    expect(page.get_by_text("2 of 3 done")).to_be_visible()
    page.keyboard.press("?")
    expect(page.get_by_role("heading", name="Keyboard shortcuts")).to_be_visible()
    page.keyboard.press("Escape")
    press(page, "s", "Nothing waits for you")


def test_no_key_decides_a_card_that_was_not_seen(inbox):
    page, held, posts = inbox, [], []
    page.on("request", lambda request: posts.append(request) if request.method == "POST" else None)
    page.route(lambda url: url.endswith("/?"), lambda route: held.append(route))
    page.keyboard.down("a")
    page.keyboard.press("r")
    while not held:
        page.wait_for_timeout(20)
    held[0].continue_()
    expect(page.get_by_text("1 of 3 done")).to_be_visible()
    page.keyboard.down("a")  # Still held, so it repeats.
    page.keyboard.up("a")
    page.dispatch_event("body", "keydown", {"key": "a", "isComposing": True})
    page.keyboard.press("/")
    page.keyboard.type("a")
    page.evaluate("localStorage.shortcuts = 'off'")
    page.goto(page.url.partition("?")[0])
    page.keyboard.press("a")
    page.get_by_role("link", name=TEXTS[2]).click()
    expect(page.locator("#card-title")).to_have_text(TEXTS[2])
    assert len(posts) == 1
