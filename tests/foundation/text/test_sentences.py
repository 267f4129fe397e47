import pytest

from foundation.text.sentences import is_chinese, sentences


@pytest.mark.parametrize(
    "expected",
    [
        ["I live in St. Louis.", "Do you?"],
        ["Use `a. b` here, e.g. in main.py v1.2.", "then stop"],
        ["I write C.", "I like it!"],
        ["我住在上海。", "你呢？"],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(expected):
    text = " ".join(expected)
    assert [span.of(text) for span in sentences(text)] == expected


def test_list_markers_are_left_out_and_wrapped_lines_are_joined():
    wrapped = "I have worked for many years on compilers for small embedded chips and\non linkers."
    text = f"- one\r\n2. two\n\n{wrapped}"
    assert [span.of(text) for span in sentences(text)] == ["one", "two", wrapped]


def test_a_chinese_sentence_may_borrow_latin_words():
    assert is_chinese("以后用 pnpm install")
    assert not is_chinese("My name is written 李 in Chinese")
