"""The second half of a double click must not decide what nobody has seen."""

import pytest
from playwright.sync_api import expect

FLAGGED = "Run rm -rf build before a release."


@pytest.fixture
def link(installation):
    installation.python(
        "from signoff.startup import load_django; load_django()\n"
        "from foundation.people.directory import ensure_person\n"
        "from tests.helpers import pending\n"
        f"for text in ['Use tabs.', '{FLAGGED}']: pending(ensure_person('me'), 'preference', text)"
    )
    return installation.serve()


# However slow this machine is, the next card stays as it is 300 ms after it came.
HOLD = """document.addEventListener("htmx:afterSwap", () => {
  for (const each of document.getAnimations()) { each.pause(); each.currentTime = 300; }
}, {once: true})"""


@pytest.mark.parametrize("way", ["click", "tap", "key"])
def test_approve_pressed_twice_leaves_the_next_card(chromium, installation, link, way):
    with chromium.new_context(has_touch=True) as context:
        page, posts = context.new_page(), []
        page.goto(link)
        page.on("request", lambda sent: posts.append(sent) if sent.method == "POST" else None)
        approve = page.locator("footer [value=approve]")
        box = approve.bounding_box()
        press = {
            "click": lambda: page.mouse.click(box["x"] + 20, box["y"] + 10),
            "tap": lambda: page.touchscreen.tap(box["x"] + 20, box["y"] + 10),
            "key": lambda: page.keyboard.press("a"),
        }[way]
        page.evaluate(HOLD)
        press()
        expect(page.locator("#card-title")).to_have_text(FLAGGED)
        press()
        page.wait_for_timeout(100)
        assert len(posts) == 1
        page.evaluate("document.getAnimations().forEach((each) => each.play())")
        approve.click()
        expect(page.locator("#card-title")).to_have_text("Nothing waits for you")


def test_a_double_click_on_forget_me_ends_on_the_receipt(browser_page, link):
    page = browser_page
    page.goto(link)
    page.get_by_text("More", exact=True).click()
    page.get_by_role("link", name="My data").click()
    page.locator("[name=confirm]").fill("forget")
    page.get_by_role("button", name="Forget me").dblclick(delay=40)
    expect(page.get_by_role("heading", level=1)).to_have_text("Erasure receipt")
