"""Every page that a link leads to, in both languages: accessible, within a phone's width and a
laptop's, translated, and with a clean console."""

import re
from urllib.parse import urlsplit

import polib
import pytest
from axe_playwright_python.base import AXE_SCRIPT

from tests.helpers import ROOT

DOWNLOADS = re.compile(r"/export/|\.yaml\b|format=csv|download|^/api/")
LAPTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 844}
# Each language is seen at both widths, and so is each colour scheme.
LOOKS = {
    "en": [("light", LAPTOP), ("dark", PHONE)],
    "zh-CN": [("light", PHONE), ("dark", LAPTOP)],
}

# Describing what passed, and sending that out of the browser, would be most of axe's time.
FAULTS = """async () => {
  const options = { resultTypes: ["violations"], selectors: false, preload: false };
  const { violations } = await axe.run(options);
  const faults = violations.map((found) => `${found.id}: ${found.nodes[0].html.slice(0, 160)}`);
  if (document.documentElement.scrollWidth > innerWidth) faults.push("it scrolls sideways");
  // On a phone a table of figures may scroll, but no control may be out of view.
  const parts = innerWidth > 860 ? "td" : "td :is(a, button)";
  const cut = [...document.querySelectorAll(parts)].find((part) =>
    part.getBoundingClientRect().right >
      part.closest("table").parentNode.getBoundingClientRect().right + 1);
  return cut ? [...faults, `cut off: ${cut.outerHTML.slice(0, 160)}`] : faults;
}"""
CATALOGUE = polib.pofile(str(ROOT / "locale/zh_Hans/LC_MESSAGES/django.po"))
ENGLISH = [
    entry.msgid for entry in CATALOGUE if re.fullmatch(r"([^% ]+ ){3,}[^% ]+\.", entry.msgid)
]


def sort_of(url):
    """Pages that differ only by an id or a filter are one page."""
    parts = urlsplit(url)
    mode = re.search(r"mode=\w+", parts.query)
    path = re.sub(r"/(?:[a-z2-7]{16}|\d+)/", "/ID/", parts.path)
    return re.sub(r"/hosts/[\w-]+/", "/hosts/ID/", path), mode and mode[0]


def faults_of(page, url):
    for language, looks in LOOKS.items():
        page.set_extra_http_headers({"Accept-Language": language})
        assert page.goto(url).status == 200, url
        for scheme, size in looks:
            page.emulate_media(color_scheme=scheme)
            page.set_viewport_size(size)
            for fault in page.evaluate(FAULTS):
                yield f"{url} in {language}, {scheme}, {size['width']} px: {fault}"
    text = page.locator("body").inner_text()
    yield from (f"{url} is not translated: {message}" for message in ENGLISH if message in text)


@pytest.mark.parametrize("filled", [False, True], ids=["empty", "demo"])
def test_every_page_is_accessible_and_fits_in_both_languages(installation, browser_page, filled):
    page, sign_in = browser_page, installation.serve()
    base = installation.url
    page.add_init_script(AXE_SCRIPT)
    faults = list(faults_of(page, f"{base}/sign-in/"))
    page.goto(sign_in)
    waiting = [f"{base}/", f"{base}/search/?q=release"]
    if filled:
        installation.json("demo")
        items = installation.json("items", "--person", "demo")
        waiting += {item["kind"]: f"{base}/items/{item['id']}/" for item in items}.values()
        waiting += [installation.json("link", "--person", "demo")["link"]]
    seen = set(map(sort_of, waiting))
    while waiting:
        faults += faults_of(page, waiting.pop(0))
        # A link that chooses whose data is shown would leave the demo.
        for link in page.eval_on_selector_all(
            "a:is([href^='/'], [href^='?']):not([href*='person=everyone'])",
            "all => all.map(a => a.href.split('#')[0])",
        ):
            if sort_of(link) not in seen and not DOWNLOADS.search(link.removeprefix(base)):
                seen.add(sort_of(link))
                waiting.append(link)
    assert len(seen) > 25
    assert not faults, "\n".join(faults)
