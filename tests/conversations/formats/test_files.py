"""Files as people save them, and files that must be refused."""

import gzip
import io
import json
import tracemalloc
import zipfile

import pytest
import zstandard

from conversations import formats
from conversations.formats import thread
from conversations.formats.values import moment
from tests.conversations.formats.reading import (
    EXAMPLES,
    RESULT,
    USE,
    WORDS,
    chatgpt,
    claude,
    lines,
    problems,
    results,
    statuses,
    transcripts,
    typed,
    user,
)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def plain(records, joint="\n", **options):
    return joint.join(json.dumps(record, ensure_ascii=False, **options) for record in records)


def conversation(name, text="hi"):
    return {"id": str(name), "messages": [user(text)]}


SAVED_AS = {
    "bom": lambda records: plain(records).encode("utf-8-sig"),
    "utf-16": lambda records: plain(records, "\r\n").encode("utf-16"),
    "utf-16 big-endian with no mark": lambda records: plain(records).encode("utf-16-be"),
    "blank lines": lambda records: f"\n\n{plain(records, chr(10) * 3)}\n \n".encode(),
    "pretty": lambda records: plain(records, indent=2, sort_keys=True).encode(),
    "array": lambda records: json.dumps(records, indent="\t").encode(),
    "zip": lambda records: zipped({"a/b.json": lines(records), "__MACOSX/._b.json": "x"}),
    "zip in a zip": lambda records: zipped({"a.zip": zipped({"b": lines(records)})}),
    "gzip": lambda records: gzip.compress(lines(records)),
    "zstd": lambda records: zstandard.compress(lines(records)),
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_format_is_detected_and_reads_the_same_however_it_was_saved(name):
    records = EXAMPLES[name]
    (expected,) = results(records)
    assert (expected.format, typed(records), statuses(records)) == (name, [WORDS], ["failed"])
    for way, save in SAVED_AS.items():
        assert results(save(records)) == [expected], way


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_last_line_that_is_cut_off_is_reported_and_the_rest_is_read(name):
    records = EXAMPLES[name]
    data = lines(records) + b'{"type": "message", "text": "unfini'
    assert transcripts(data) == transcripts(records)
    assert [(p.line, "cut off" in p.reason) for p in problems(data)] == [(len(records) + 1, True)]


@pytest.mark.parametrize("bad", [b"not json", b'{"id": "x", "messages":', b'{"a": "b', b"{'a': 1}"])
def test_a_bad_line_is_reported_by_number_and_costs_no_other_line(bad):
    data = lines([conversation(1)]) + bad + b"\n" + lines([conversation(2), conversation(3)])
    assert [each.id for each in transcripts(data)] == ["1", "2", "3"]
    assert [problem.line for problem in problems(data)] == [2]


@pytest.mark.parametrize("indent", [None, 2])
def test_a_bad_element_of_an_array_costs_no_other_element(indent):
    data = json.dumps([conversation(n) for n in range(3)], indent=indent).replace('"1"', "oops")
    assert [each.id for each in transcripts(data.encode())] == ["0", "2"]
    assert len(problems(data.encode())) == 1


@pytest.mark.parametrize("wrap", [lambda items: items, lambda items: {"conversations": items}])
def test_an_export_that_is_cut_off_keeps_its_whole_conversations(wrap):
    data = json.dumps(wrap([conversation(n) for n in range(3)])).encode()
    assert [each.id for each in transcripts(data)] == ["0", "1", "2"]
    assert [each.id for each in transcripts(data[:-20])] == ["0", "1"]
    assert "cut off" in problems(data[:-20])[0].reason


def test_half_an_emoji_becomes_text_that_can_be_stored():
    assert typed([conversation(1, "cut \ud83d")]) == ["cut \ufffd"]


@pytest.mark.parametrize(
    "spelling",
    [
        *("2026-03-01T09:00:00Z", "2026-03-01 09:00:00", "2026-03-01T10:00:00.000000000+0100"),
        *("2026/03/01 09:00", "1 March 2026 9:00 AM", "01.03.2026 09:00", "20260301T090000Z"),
        *("Sun, 01 Mar 2026 09:00:00 GMT", "Sun Mar 01 2026 10:00:00 GMT+0100 (CET)"),
        *("2026-03-01 04:00 EST", 1772355600, 1772355600000, "1772355600000000000", "1772355600.0"),
    ],
)
def test_a_time_reads_the_same_in_any_spelling(spelling):
    assert moment(spelling).isoformat() == "2026-03-01T09:00:00+00:00"


@pytest.mark.parametrize(
    "value", ["", "12", "soon", True, -1, 1e300, float("nan"), [], "2026-13-45", "01/02/2026"]
)
def test_what_is_not_a_time_is_not_guessed(value):
    assert moment(value) is None


@pytest.mark.parametrize(
    "data", [b'{"name": "x"}', b"# Notes\nhello", b"\x89PNG\r\n\0\0", b"[1, 2]"]
)
def test_an_unknown_format_gets_one_error_that_lists_the_known_ones(data):
    (problem,) = results(data)
    for label in ("Claude Code", "Codex", "OpenClaw", "Gemini", "Hermes", "ChatGPT", "ATIF"):
        assert label in problem.reason


def test_an_export_is_read_from_its_shards_and_not_from_the_uploads_beside_them():
    files = {f"conversations-00{n}.json": json.dumps([chatgpt(("user", n), id=n)]) for n in "01"}
    data = zipped(files | {"user.json": "{}", "file-1.json": lines([conversation(1, "upload")])})
    assert (typed(data), problems(data)) == (["0", "1"], [])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no messages"),
        (b"[" * 100_000, "nested"),
        (b'{"messages": ' + b"[" * 250 + b"]" * 250 + b"}", "nested"),
        (lines([conversation(1, "x" * 2_000_000)]), "SIGNOFF_IMPORT_MAX_RECORD_MB"),
        (zipped({"a.json": b" " * 20_000_000}), "SIGNOFF_IMPORT_MAX_EXPANSION"),
        (zstandard.compress(b" " * 20_000_000), "SIGNOFF_IMPORT_MAX_EXPANSION"),
        (zipped({str(n): "{}" for n in range(11)}), "SIGNOFF_IMPORT_MAX_ARCHIVE_FILES"),
        (zipped({"a": zipped({"b": zipped({"c": "{}"})})}), "nested"),
        (zipped({"a.json": "{}"}, zipfile.ZIP_BZIP2), "Deflate"),
        (zipped({"a.json": "{}"})[:-10], "damaged"),
        (b"SQLite format 3\0" + b"x" * 200, "SQLite"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_beyond_a_limit_is_refused_with_its_cause(data, cause, monkeypatch):
    monkeypatch.setenv("SIGNOFF_IMPORT_MAX_RECORD_MB", "1")
    monkeypatch.setenv("SIGNOFF_IMPORT_MAX_ARCHIVE_FILES", "10")
    (problem,) = results(data)
    assert cause in problem.reason


def test_a_file_that_is_too_large_is_refused_unread(monkeypatch):
    monkeypatch.setenv("SIGNOFF_IMPORT_MAX_FILE_MB", "1")
    (problem,) = results([conversation(n, "x" * 600_000) for n in range(2)])
    assert "SIGNOFF_IMPORT_MAX_FILE_MB" in problem.reason


def test_problems_are_capped_and_never_quote_the_file():
    found = problems(lines([conversation(1)]) + b"marmalade\n" * 300)
    assert len(found) == 101
    assert found[-1].reason.startswith("200 more")
    assert "marmalade" not in str(found)


def test_a_long_conversation_comes_in_parts_and_a_late_result_still_lands(monkeypatch):
    monkeypatch.setattr(thread, "PART_TURNS", 3)
    log = [claude("assistant", [USE]), *(claude("user", str(n)) for n in range(9))]
    log.append(claude("user", [RESULT]))
    assert [each.id for each in transcripts(log)] == ["s1"] * 3
    assert (len(typed(log)), statuses(log)) == (9, ["failed"])


def test_memory_does_not_grow_with_an_export():
    stream = io.BytesIO(json.dumps([conversation(n, "word " * 8000) for n in range(400)]).encode())
    tracemalloc.start()
    count = sum(1 for _ in formats.read(stream, "file"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 400
    assert peak < len(stream.getbuffer()) / 5


@pytest.mark.parametrize(
    ("words", "encoding"),
    [
        ("café", "cp1252"),
        ("我住在杭州。", "gbk"),
        ("わたしはねこがすきです", "shift_jis"),
        ("Я живу в Риге", "cp1251"),
    ],
)
def test_text_that_could_only_be_garbled_is_refused_and_costs_only_its_record(words, encoding):
    log = [{"id": text, "messages": [{"role": "user", "content": text}]} for text in (words, "Hi")]
    data = "\n".join(json.dumps(each, ensure_ascii=False) for each in log).encode(encoding)
    assert typed(data) == ["Hi"]
    assert ["Save it as UTF-8" in each.reason for each in problems(data)] == [True]
