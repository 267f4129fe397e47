"""Every page that a link leads to, in both languages: accessible, within a phone's width and a
laptop's, translated, and with a clean console."""

import re
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.base import AXE_SCRIPT

from tests.browser.faults import LOOKS, faults_of

DOWNLOADS = re.compile(r"/export/|\.yaml\b|format=csv|download|^/api/")


def sort_of(url):
    """Pages that differ only by an id or a filter are one page."""
    parts = urlsplit(url)
    mode = re.search(r"mode=\w+", parts.query)
    path = re.sub(r"/(?:[a-z2-7]{16}|\d+)/", "/ID/", parts.path)
    return re.sub(r"/hosts/[\w-]+/", "/hosts/ID/", path), mode and mode[0]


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
    # An empty page has no colour that the full one lacks.
    axe_in = LOOKS if filled else ["en"]
    seen = set(map(sort_of, waiting))
    while waiting:
        faults += faults_of(page, waiting.pop(0), axe_in=axe_in)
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
