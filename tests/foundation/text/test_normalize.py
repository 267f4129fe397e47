import pytest

from foundation.text.normalize import fold, is_invisible


@pytest.mark.parametrize(
    "text",
    [
        "PAYPAL",
        "ｐａｙｐａｌ",
        "раураl",
        "pay\u200bpal",
        "pa\u0301ypàl",
        "ᴘᴀʏᴘᴀʟ",
        "𝐩𝐚𝐲𝐩𝐚𝐥",
        "🅿🅰🆈🅿🅰🅻",
    ],
)
def test_look_alikes_fold_to_one_spelling(text):
    assert fold(text) == "paypal"


@pytest.mark.parametrize("text", ["我住在杭州", "がぎ", "한국어", "हिन्दी", "a\tb\n"])
def test_other_scripts_and_white_space_keep_their_meaning(text):
    assert fold(text) == text


def test_invisible_characters_are_told_from_white_space():
    assert all(map(is_invisible, "\0\x1b\u00ad\u200b\u202e\u2060\u3164\ufe0f\ufeff\U000e0041"))
    assert not any(map(is_invisible, " \t\r\n\u3000a我"))
