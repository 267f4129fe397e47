import json
import sqlite3
from pathlib import Path

import pytest

from features.memory_audit import discovery, formats, hosts
from foundation.errors import InvalidError


def read(text, name="CLAUDE.md", person="me"):
    data = text if isinstance(text, bytes) else text.encode()
    return formats.read_bytes(data, Path(name), person)


def texts(*arguments):
    return [note.text for note in read(*arguments).notes]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            "# Title\n\nWe deploy on\nFridays.\n\n- **Always** lint.",
            ["We deploy on Fridays.", "Always lint."],
        ),
        ("Be direct.\nSkip the filler.", ["Be direct.", "Skip the filler."]),
        ("Lives in Munich\nHas a dog", ["Lives in Munich", "Has a dog"]),
        ("用户住在北京\n用户喜欢喝茶", ["用户住在北京", "用户喜欢喝茶"]),
        ("• Keep it short\n• never guess twice", ["Keep it short", "never guess twice"]),
        ("-\xa0Likes\xa0tea.\n\x1b[32m- Runs.\x1b[0m", ["Likes tea.", "Runs."]),
        ("# About you\n- Likes coffee", ["Likes coffee"]),
        ("- [Style](#style)\n\n![ci](a.svg)\n\n<details>\n<summary>More</summary>", []),
        ("## Never\n- Push to main\n- Don't guess", ["Never: Push to main", "Don't guess"]),
        ("- Tests:\n  - Use pytest\n  - No mocks", ["Tests: Use pytest", "Tests: No mocks"]),
        ("To release:\n1. Bump\n2. Tag", ["To release:\n1. Bump\n2. Tag"]),
        ("# Rules\n1. Lint first.\n2. Test next.", ["Lint first.", "Test next."]),
        ("Start it:\n```\n# no heading\n```", ["Start it:\n```\n# no heading\n```"]),
        ("| Task | Command |\n|-|-|\n| Lint | `make` |", ["Task: Lint; Command: `make`"]),
        ("- **Name:**\n- **Pronouns:** _(optional)_\n\n---\n\n@docs/a.md\n\n<!-- note -->", []),
        ("---\nglobs: *.ts\n---\n- Name your exports.", ["In *.ts: Name your exports."]),
        ("Likes tea.\nAnd cake.\n§\nRuns.", ["Likes tea.\nAnd cake.", "Runs."]),
        (
            "<!-- signoff:begin 0123456789 -->\n- Ours\n<!-- signoff:end 0123456789 a -->\nMine",
            ["Mine"],
        ),
    ],
)
def test_a_file_is_split_into_entries_that_stand_alone(source, expected):
    assert texts(source) == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_reads_the_same_in_any_encoding_and_keeps_its_line_numbers(encoding):
    (note,) = read("# Me\r\n\r\n- Lives in Málaga.\r\n".encode(encoding), "USER.md").notes
    assert (note.text, note.line, note.subject) == ("Lives in Málaga.", 3, "person")


def test_a_learning_is_its_summary_and_its_remedy():
    text = "## [LRN-20260101-001] x\n**Status**: new\n### Summary\nStaging needs the VPN\n"
    text += "### Details\nLong story.\n### Suggested Action\nConnect first.\n\n---\n"
    (note,) = read(text, ".learnings/LEARNINGS.md").notes
    assert (note.text, note.place) == ("Staging needs the VPN. Connect first.", "LRN-20260101-001")


MEMORY = {"id": "1", "memory": "Has a dog", "user_id": "ana"}


@pytest.mark.parametrize(
    "export",
    [{"results": [MEMORY]}, [MEMORY], MEMORY, {"memories": [{"id": "1", "content": "Has a dog"}]}],
)
def test_each_shape_of_mem0_export_is_read(export):
    assert texts(json.dumps(export, indent=1), "export.json") == ["Has a dog"]


@pytest.mark.parametrize("broken", ['{"results": [{"memory": "A"},]}', '// mine\n{"a": 1,}'])
def test_a_broken_export_is_refused_with_its_line(broken):
    with pytest.raises(InvalidError, match="Line 1"):
        read(broken, "export.json")


def test_what_editors_and_terminals_leave_is_no_part_of_an_entry():
    record = "## [LRN-1] a \n### Summary \n\x1b[32mUse\xa0uv\x1b[0m \nfirst \n\n--- \n"
    assert texts(record, "LEARNINGS.md") == ["Use uv\nfirst"]


def test_one_mem0_users_memories_never_become_anothers():
    export = json.dumps([MEMORY, {"id": "2", "memory": "Has a cat", "user_id": "bo"}])
    assert (texts(export, "a.json", "Ana"), texts(export, "a.json")) == (["Has a dog"], [])
    assert "other users" in read(export, "a.json").left_out[0]


def test_a_palace_is_read_without_a_trace_and_without_signoffs_own_drawers(tmp_path):
    database = sqlite3.connect(tmp_path / "chroma.sqlite3")
    database.executescript(
        """CREATE TABLE collections (id, name); CREATE TABLE segments (id, collection);
        CREATE TABLE embeddings (id, segment_id, embedding_id);
        CREATE TABLE embedding_metadata (id, key, string_value, int_value);
        INSERT INTO collections VALUES (1, 'mempalace_drawers');
        INSERT INTO segments VALUES (1, 1);"""
    )
    drawers = [
        {"chroma:document": "in Porto.", "parent_drawer_id": "d", "chunk_index": "1", "wing": "me"},
        {"chroma:document": "Lives ", "parent_drawer_id": "d", "chunk_index": "0", "wing": "me"},
        {"chroma:document": "Served.", "wing": "signoff"},
    ]
    for number, fields in enumerate(drawers):
        database.execute("INSERT INTO embeddings VALUES (?, 1, ?)", (number, f"e{number}"))
        rows = [(number, *pair) for pair in fields.items()]
        database.executemany("INSERT INTO embedding_metadata VALUES (?, ?, ?, NULL)", rows)
    database.commit()
    database.close()
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    (note,) = formats.read_path(tmp_path, "me").notes
    assert (note.text, note.place) == ("Lives in Porto.", "me/d")
    assert texts(before[tmp_path / "chroma.sqlite3"], "chroma.sqlite3") == [note.text]
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    ("data", "name", "cause"),
    [
        (b"\x89PNG\0\0\0\x01", "a.png", "not a memory file"),
        (b'{"name": "x"}', "a.json", "not a mem0 export"),
        (b"SQLite format 3\0" + b"x" * 200, "a.db", "palace"),
        (b"x" * 3_000_000, "a.md", "SIGNOFF_MEMORY_MAX_TEXT_KB"),
    ],
    ids=["picture", "json", "database", "large"],
)
def test_what_cannot_be_read_says_why(data, name, cause):
    with pytest.raises(InvalidError, match=cause):
        read(data, name)


def test_a_folder_is_searched_by_name(tmp_path):
    wanted = [
        "CLAUDE.md",
        ".cursor/rules/a.mdc",
        ".learnings/ERRORS.md",
        "api/AGENTS.md",
        "s/SKILL.md",
    ]
    ignored = [
        "README.md",
        "node_modules/x/AGENTS.md",
        "s/MEMORY.md",
        "own/SKILL.md",
        "own/.signoff",
    ]
    for name in wanted + ignored:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("x")
    (tmp_path / "loop").symlink_to(tmp_path)
    assert list(discovery.sources_under(tmp_path)) == [tmp_path / name for name in wanted]


@pytest.mark.parametrize(
    ("path", "host", "limit"),
    [
        ("/h/.hermes/memories/USER.md", "Hermes", 1375),
        ("/h/.openclaw/workspace/USER.md", "OpenClaw", 4000),
        ("/h/.openclaw/workspace/AGENTS.md", "OpenClaw", 20_000),
        ("/h/shop/AGENTS.md", "Codex", 32_768),
        ("/h/shop/CLAUDE.md", "Claude Code", 200),
        ("/h/shop/.cursor/rules/a.mdc", "Cursor", 500),
    ],
)
def test_a_files_place_tells_its_host_and_its_limit(path, host, limit):
    found = hosts.limit_of(Path(path), "")
    assert (found.host, found.size) == (host, limit)
