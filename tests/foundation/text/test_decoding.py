import io
import json
from pathlib import Path

import pytest

from bridge.targets.files.textfile import TextFile
from conversations.formats.records import Flaw, Records
from features.memory_audit import formats
from foundation.errors import InvalidError
from foundation.text.decoding import decode, decoder_for
from learning.study import instructions
from scenarios import library
from scenarios.backtests import tables

CHINESE = "发布之前先备份数据库"
READ = [
    *((CHINESE, name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-32")),
    *(("Meet in Köln — don’t be late 😊", name) for name in ("utf-16-le", "utf-16-be")),
]
REFUSED = [
    (CHINESE, "gbk"),
    ("Grüße für Müller", "cp1252"),
    ("コミットの前にテストを実行してください", "cp932"),
    ("Всегда отвечай по-русски", "cp1251"),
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


def test_a_character_may_lie_across_two_pieces():
    data = "Meet in Köln".encode()
    decoder = decoder_for(data[:10])
    assert decoder.decode(data[:10]) + decoder.decode(data[10:], final=True) == "Meet in Köln"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_persons_file_is_written_back_in_its_own_byte_order(encoding, tmp_path):
    (path := tmp_path / "AGENTS.md").write_bytes("\ufeffCafé".encode(encoding))
    file = TextFile.read(path)
    file.replace(f"{file.text} crème", set())
    assert (file.text, path.read_bytes()) == ("Café", "\ufeffCafé crème".encode(encoding))


@pytest.mark.parametrize(
    "opening", ["[![Build](b.svg)](ci)", "[ ] Tidy up", "[] is empty", '{"memory": 1} turns it on']
)
def test_markdown_that_opens_like_json_is_read_as_markdown(opening):
    data = f'{opening}\n\n- Watch "memory" in the worker.\n'.encode()
    notes = formats.read_bytes(data, Path("CLAUDE.md"), "me").notes
    assert notes[-1].text == 'Watch "memory" in the worker.'
