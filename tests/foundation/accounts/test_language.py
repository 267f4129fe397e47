import gettext
import re

import pytest

from tests.helpers import ROOT, pending

CATALOGUE = ROOT / "locale" / "zh_Hans" / "LC_MESSAGES"


def test_the_dashboard_can_be_switched_to_chinese(web, person):
    pending(person, "fact", "Is a nurse")
    web.post("/settings/language/", {"language": "zh-hans"})
    page = web.get("/").text
    assert all(words in page for words in ('lang="zh-hans"', "收件箱", "批准", "Is a nurse"))
    assert "Approve<" not in page


@pytest.mark.parametrize(
    ("stored", "shown"),
    [("keeps working", "一再奏效"), ("asked 12 times", "12 次"), ("5% of <b>", "5% of &lt;b&gt;")],
)
def test_what_a_job_wrote_about_an_item_is_shown_in_the_readers_language(
    web, person, stored, shown
):
    item = pending(person, "fact", "Is a nurse")
    item.summary = stored
    item.save()
    page = web.get("/", headers={"Accept-Language": "zh-CN"}).text
    assert page.count(shown) == 2


def test_every_message_is_translated_and_compiled():
    source = (CATALOGUE / "django.po").read_text("utf-8")
    with (CATALOGUE / "django.mo").open("rb") as compiled:
        translated = gettext.GNUTranslations(compiled)._catalog
    assert len(translated) == len(re.findall(r"^msgid ", source, re.M))
