import re

import polib
import pytest
from django.utils import translation

from foundation.translation import retold
from tests.helpers import ROOT


def told(language, text):
    with translation.override(language):
        return retold(text)


def test_every_sentence_with_values_goes_from_either_language_to_the_other():
    def filled(entry):
        names = re.findall(r"%(\(\w+\))?[ds]", entry.msgid)
        return tuple(
            re.sub(r"%(\(\w+\))?[ds]", lambda slot: str(names.index(slot[1] or "")), text)
            for text in (entry.msgid, entry.msgstr)
        )

    catalogue = polib.pofile(str(ROOT / "locale/zh_Hans/LC_MESSAGES/django.po"))
    sentences = [e for e in catalogue if re.search(r"%[(ds].*\.$", e.msgid) and e.msgstr]
    # Two messages may read alike in one language, and then either's translation is right.
    pairs = {filled(e) for e in sentences if "%%" not in e.msgid and e.msgid.count(" ") > 3}
    assert len(pairs) > 200
    assert [en for en, _zh in pairs if (en, told("zh-hans", en)) not in pairs] == []
    assert [zh for _en, zh in pairs if (told("en", zh), zh) not in pairs] == []


@pytest.mark.parametrize(
    ("english", "chinese"),
    [
        ("1 conversation", "1 次对话"),
        ("2 conversations", "2 次对话"),
        ("Rejected “Inbox”", "已拒绝“Inbox”"),
    ],
)
def test_plurals_follow_and_a_persons_words_stay(english, chinese):
    assert (told("zh-hans", english), told("en", chinese)) == (chinese, english)


def test_messages_that_were_joined_are_each_translated():
    first, second = "Removing what was delivered to a.md.", "Redirects are not followed."
    chinese = told("zh-hans", f"{first} {second}")
    assert chinese == told("zh-hans", first) + told("zh-hans", second)
    assert told("en", chinese) == f"{first} {second}"
    assert told("zh-hans", f"KeyError: {second}") == "KeyError: " + told("zh-hans", second)


@pytest.mark.parametrize("text", ["", "100% of %s:  ", "a. " * 600, "我住在里斯本。 "])
def test_what_is_no_message_stays_as_it_is(text):
    assert told("en", text) == told("zh-hans", text) == text
