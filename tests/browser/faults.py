"""What may be wrong with a page, in either language and at either width."""

import re

import polib
from axe_playwright_python.base import AXE_SCRIPT

from tests.helpers import ROOT

LAPTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 844}
# Each language has to fit both widths. Axe, being slow, sees each language, scheme and width once.
LOOKS = {"en": ("light", LAPTOP), "zh-CN": ("dark", PHONE)}

# Describing what passed, and sending that out of the browser, would be most of axe's time.
FAULTS = """async (withAxe) => {
  const options = { resultTypes: ["violations"], selectors: false, preload: false };
  const { violations } = withAxe ? await axe.run(options) : { violations: [] };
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


def faults_of(page, url, *, axe_in=tuple(LOOKS)):
    for language, (scheme, for_axe) in LOOKS.items():
        page.emulate_media(color_scheme=scheme)
        page.set_extra_http_headers({"Accept-Language": language})
        assert page.goto(url).status == 200, url
        for size in (for_axe, PHONE if for_axe is LAPTOP else LAPTOP):
            page.set_viewport_size(size)
            for fault in page.evaluate(FAULTS, size is for_axe and language in axe_in):
                yield f"{url} in {language}, {scheme}, {size['width']} px: {fault}"
    text = page.locator("body").inner_text()
    yield from (f"{url} is not translated: {message}" for message in ENGLISH if message in text)


def faults_here(page):
    """For a page that no link leads to. It is opened again in a tab of its own."""
    with page.context.new_page() as other:
        other.add_init_script(AXE_SCRIPT)
        return list(faults_of(other, page.url.partition("#")[0]))
