import codecs
import io
import json
from pathlib import Path

import pytest

from conversations.formats.records import Flaw, Records
from features.memory_audit import formats
from foundation.errors import InvalidError
from foundation.text.decoding import UNREADABLE, Decoder, declared, decode
from learning.study import instructions
from scenarios import library
from scenarios.backtests import tables

CHINESE = "发布之前先备份数据库"
READ = [
    *((CHINESE, name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-32", "gbk")),
    *(("Meet in Köln — don’t be late 😊", name) for name in ("utf-16-le", "utf-16-be")),
    ("Grüße für Müller", "cp1252"),
    ("Don’t pay more than €20", "cp1252"),
    ("請一律使用繁體中文回答問題", "big5"),
    ("コミットの前にテストを実行してください", "cp932"),
    ("コミットの前にテストを実行してください", "euc_jp"),
    ("항상 한국어로 대답해 주세요", "euc_kr"),
]
REFUSED = [
    ("Всегда отвечай по-русски", "cp1251"),
    ("Zawsze odpowiadaj krótko i bądź uprzejmy, proszę", "cp1250"),
    ("Να απαντάς πάντα στα ελληνικά", "cp1253"),
]


def records(data):
    stream = io.BytesIO(data)
    return list(Records(stream.read(4096), stream.read))


def transcript(data):
    (record,) = records(data)
    if isinstance(record, Flaw):
        raise InvalidError(record.reason)
    return record.value["text"]


# A file with a place for the words, and how each reader gives them back.
READERS = {
    "transcript": ('{"text": "%s"}\n', transcript),
    "memory": (
        "# Notes\n\n- %s\n",
        lambda data: formats.read_bytes(data, Path("CLAUDE.md"), "me").notes[0].text,
    ),
    "instructions": ("%s\n", lambda data: instructions.parse("AGENTS.md", data).text),
    "cases": ("id;note\r\n1;%s\r\n", lambda data: tables.read(data, {"id"}).rows[0].cells["note"]),
    "scenarios": (
        "id: refund\ndescription: %s\nkeywords: [refund]\n",
        lambda data: library.parse(data)[0].description,
    ),
}


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize(("words", "encoding"), READ)
def test_every_reader_reads_the_same_encodings(reader, words, encoding):
    file, read = READERS[reader]
    assert read((file % words).encode(encoding)) == words


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize(("words", "encoding"), REFUSED)
def test_every_reader_refuses_the_others_with_the_way_out(reader, words, encoding):
    file, read = READERS[reader]
    with pytest.raises(InvalidError, match="Save it as UTF-8"):
        read((file % words).encode(encoding))


def test_a_line_that_was_added_in_another_encoding_is_named():
    data = "- Don’t guess.\n- Zoë owns billing.\n".encode() + "- Meet in Köln.\n".encode("cp1252")
    with pytest.raises(InvalidError, match=r"^Line 3: "):
        decode(data)


@pytest.mark.parametrize("text", ["\x1b[31mred\x1b[0m", "a,b\r\n\x1a", '<meta charset="gbk">é', ""])
def test_utf_8_is_read_as_it_is_whatever_it_holds(text):
    assert decode(text.encode()) == text


@pytest.mark.parametrize("after", [b"", b"\n%s\n", b"\0" * 900 + b"\n%s\n"])
@pytest.mark.parametrize("words", [CHINESE, "don’t"])
def test_a_log_that_was_cut_within_a_character_loses_only_that_record(words, after):
    line = json.dumps({"text": words}, ensure_ascii=False).encode()
    cut = line[: line.index(words[3].encode()) + 2]
    found = records(line + b"\n" + cut + after.replace(b"%s", line))
    assert isinstance(found.pop(1), Flaw)
    assert [record.value["text"] for record in found] == [words] * (2 if after else 1)


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_the_first_words_that_are_not_ascii_may_come_late(encoding):
    text = '{"text": "Run the tests."}\n' * 16_000 + f'{{"text": "{CHINESE}"}}\n'
    assert records(text.encode(encoding))[-1].value == {"text": CHINESE}
    assert decode(text.encode(encoding)) == text


def test_a_piece_may_end_within_the_first_such_character():
    decoder, data = Decoder(), "Meet in Köln".encode()
    assert decoder.decode(data[:10]) + decoder.decode(data[10:], final=True) == "Meet in Köln"


def test_bytes_that_are_no_text_are_marked():
    assert Decoder().decode(codecs.BOM_UTF8 + b"a\xffb", final=True) == f"a{UNREADABLE}b"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_mark_names_the_byte_order_to_write_back(encoding):
    mark = "\ufeff".encode(encoding)
    assert declared(mark + "é".encode(encoding)) == (mark, encoding)


@pytest.mark.parametrize(
    "opening", ["[![Build](b.svg)](ci)", "[ ] Tidy up", "[] is empty", '{"memory": 1} turns it on']
)
def test_markdown_that_opens_like_json_is_read_as_markdown(opening):
    data = f'{opening}\n\n- Watch "memory" in the worker.\n'.encode()
    notes = formats.read_bytes(data, Path("CLAUDE.md"), "me").notes
    assert notes[-1].text == 'Watch "memory" in the worker.'
