import codecs
import tempfile
from functools import partial
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bridge.targets.files import bullets
from bridge.targets.files.block import Layout
from bridge.targets.files.documents import Document, Total, plan_documents, purge_document
from bridge.targets.plan import PROSE, ChangedMeanwhileError, Entry, State, Topic
from foundation.text.limits import Limit, Unit
from tests.bridge.files import edit, line_with, tree

LISBON = Entry("a", "Lives in Lisbon.", Topic.FACTS)
PNPM = Entry("b", "Use pnpm, never npm.", Topic.RULES)
BRIEF = Entry("c", "Keep answers short.\n\nUse bullet points.", Topic.STYLE)

TAG = bullets.tag_of("t")
PIECES = ["\n", "\r\n", "\r", " ", "\t", "- ", "# ", "§", "\n§\n", "é", "中", "😀", "word", "-->"]
FORGERIES = [
    "<!--",
    "<!\x00--",
    f"<!-- signoff:end {TAG} 000000 -->",
    f"<!-- signoff:begin {TAG} -->",
    f"<!-- signoff:{bullets.tag_of('0')}.000000 -->",
    "\n## Rules\n",
    "\u2028",
    "\x85",
    "\ud800",
    "@~/.ssh/id",
]
own_text = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)
stored_text = st.lists(st.sampled_from(PIECES + FORGERIES), max_size=8).map("".join)
entry_lists = st.dictionaries(
    st.sampled_from("0123"), st.tuples(stored_text, st.sampled_from(sorted(PROSE))), max_size=4
).map(lambda found: [Entry(item, *rest) for item, rest in found.items()])
encodings = st.sampled_from(
    [
        (b"", "utf-8"),
        (b"", "gb18030"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
    ]
)
examples = settings(max_examples=60, deadline=None, derandomize=True)


def planner(document, made, target="t", **options):
    return partial(
        plan_documents,
        target=target,
        documents=[document],
        route=lambda entry: document.path,
        made=made,
        **options,
    )


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "AGENTS.md"
    path.write_text("# Mine\n")
    return path


@pytest.fixture
def target(runner, path):
    return runner(planner(Document(path), set()))


@examples
@given(
    original=st.none() | own_text,
    encoding=encodings,
    layout=st.sampled_from(Layout),
    rounds=st.lists(st.tuples(st.integers(0, 2), entry_lists, st.booleans()), max_size=6),
    leaving=st.permutations(range(3)),
)
def test_any_history_of_three_targets_with_crashes_leaves_the_file_as_it_was(
    runner, original, encoding, layout, rounds, leaving
):
    with tempfile.TemporaryDirectory() as folder:
        path, made = Path(folder, "a", "b", "AGENTS.md"), set()
        if original is not None:
            path.parent.mkdir(parents=True)
            path.write_bytes(encoding[0] + original.encode(encoding[1]))
        before = tree(Path(folder))
        targets = [runner(planner(Document(path, layout=layout), made, name)) for name in "tuv"]
        for index, entries, crash in rounds:
            states = targets[index].sync(*entries, crash=crash)
            assert crash or set(states.values()) <= {State.DELIVERED, State.AT_SOURCE}
        for index in leaving:
            targets[index].sync()
        assert tree(Path(folder)) == before
        assert not any(target.edits or target.errors for target in targets)


@examples
@given(original=own_text, above=own_text, below=own_text, entries=entry_lists)
def test_text_added_around_the_block_is_all_that_remains(runner, original, above, below, entries):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "AGENTS.md")
        path.write_bytes(original.encode())
        target = runner(planner(Document(path), set()))
        target.sync(LISBON)
        above, below = above + "x\n", "x" + below
        path.write_bytes(above.encode() + path.read_bytes() + below.encode())
        target.sync(*entries)
        target.sync()
        assert path.read_bytes() == (above + original + below).encode()


@examples
@given(entries=entry_lists)
def test_stored_text_cannot_forge_a_marker_a_heading_or_a_hermes_entry(runner, entries):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "AGENTS.md")
        runner(planner(Document(path), set())).sync(LISBON, *entries)
        text = path.read_text()
        assert text.count("<!--") == len(entries) + 3
        headings = [line for line in text.splitlines() if line.startswith("#")]
        assert len(headings) == len({entry.topic for entry in (LISBON, *entries)})
        assert "\n§\n" not in text
        assert " @~" not in text


@examples
@given(
    original=own_text,
    entries=entry_lists,
    size=st.integers(0, 400),
    unit=st.sampled_from(Unit),
    layout=st.sampled_from(Layout),
)
def test_a_file_stays_within_its_limit_with_whole_items(
    runner, original, entries, size, unit, layout
):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "AGENTS.md")
        path.write_bytes(original.encode())
        limit = Limit(size // 20 if unit is Unit.LINES else size, unit)
        target = runner(planner(Document(path, limit, layout), set()))
        states = target.sync(*entries)
        text = path.read_bytes().decode()
        assert text == original or unit.measure(text) <= limit.size
        for entry in entries:
            written = f"<!-- signoff:{bullets.tag_of(entry.item)}" in text
            assert written == (states[entry.item] is State.DELIVERED)
        assert target.sync(*entries) == states


def test_an_item_that_does_not_fit_says_why_and_a_smaller_one_still_goes_in(runner, path):
    target = runner(planner(Document(path, Limit(250)), set()))
    states = target.sync(Entry("long", "x" * 200, Topic.RULES), LISBON)
    assert states == {"long": State.NO_ROOM, "a": State.DELIVERED}
    assert "250 characters" in target.notes["long"]


def test_files_that_the_host_reads_together_share_their_limit(runner, path, tmp_path):
    other = tmp_path / "IDENTITY.md"
    other.write_text("x" * 900)
    target = runner(planner(Document(path), set(), total=Total(Limit(1000), (path, other))))
    assert target.sync(LISBON) == {"a": State.NO_ROOM}
    other.write_text("x" * 500)
    assert target.sync(LISBON) == {"a": State.DELIVERED}


def test_a_file_that_is_past_the_advised_length_still_gets_items(runner, path):
    path.write_text("line\n" * 300)
    target = runner(planner(Document(path, Limit(200, Unit.LINES, advisory=True)), set()))
    assert target.sync(LISBON) == {"a": State.DELIVERED}


def test_line_endings_mode_and_link_are_kept(runner, tmp_path):
    real, link = tmp_path / "real.md", tmp_path / "link.md"
    real.write_bytes(b"one\r\ntwo\r\n")
    real.chmod(0o640)
    link.symlink_to(real.name)
    runner(planner(Document(link), set())).sync(LISBON, BRIEF)
    assert link.is_symlink()
    assert real.stat().st_mode & 0o777 == 0o640
    assert b"Lisbon" in real.read_bytes()
    assert real.read_bytes().count(b"\n") == real.read_bytes().count(b"\r\n")


def test_a_change_between_read_and_write_is_not_overwritten(path):
    [step] = planner(Document(path), set())(entries=[LISBON], earlier={})
    path.write_text("# Changed\n")
    with pytest.raises(ChangedMeanwhileError):
        step.write()
    assert tree(path.parent) == {"AGENTS.md": b"# Changed\n"}


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.chmod(0o444), "read-only"),
        (lambda path: path.write_bytes(b"\x89PNG\0"), "not a text file"),
        (lambda path: (path.unlink(), path.mkdir()), "is a folder"),
        (lambda path: (path.unlink(), path.symlink_to(path)), "Can't read"),
    ],
)
def test_a_file_that_cannot_be_written_names_the_cause(target, path, spoil, cause):
    spoil(path)
    assert target.sync(LISBON) == {"a": State.WAITING}
    assert cause in target.errors[0]


def test_an_edit_holds_back_that_item_alone(target, path):
    target.sync(LISBON, PNPM)
    edit(path, "Lisbon", "Porto")
    states = target.sync(Entry("a", "Lives in Faro.", Topic.FACTS), BRIEF)
    assert states == {"a": State.EDITED, "c": State.DELIVERED}
    assert target.edits == {"a": "Lives in Porto."}
    assert [word in path.read_text() for word in ("Porto", "Faro", "pnpm", "bullet")] == [
        1,
        0,
        0,
        1,
    ]


def test_an_edit_is_replaced_once_it_is_decided_but_a_later_one_is_not(target, path):
    target.sync(LISBON)
    edit(path, "Lisbon", "Porto")
    target.sync(LISBON)
    target.release("a")
    edit(path, "Porto", "Braga")
    assert target.sync(LISBON) == {"a": State.EDITED}
    target.release("a")
    assert target.sync(LISBON) == {"a": State.DELIVERED}
    assert "Lisbon" in path.read_text()


def test_an_edited_item_that_is_withdrawn_leaves_and_its_edit_is_reported(target, path):
    target.sync(BRIEF)
    edit(path, "bullet points", "tables")
    target.sync()
    assert target.edits == {"c": "Keep answers short.\n\nUse tables."}
    assert path.read_text() == "# Mine\n"


@pytest.mark.parametrize(
    ("retype", "text"),
    [
        (lambda line: "- Lives in Lisbon, Portugal.\n", "Lives in Lisbon, Portugal."),
        (lambda line: line.rstrip() + " Since May.\n", "Lives in Lisbon. Since May."),
        (lambda line: line.replace("in ", "in\nsunny "), "Lives in\nsunny Lisbon."),
        (lambda line: line + "  Since May.\n", "Lives in Lisbon.\nSince May."),
    ],
)
def test_an_edit_is_recognised_however_the_line_was_retyped(target, path, retype, text):
    target.sync(LISBON, PNPM)
    line = line_with(path, "Lisbon")
    edit(path, line, retype(line))
    for _ in range(2):
        assert target.sync(LISBON, PNPM) == {"a": State.EDITED, "b": State.DELIVERED}
        assert target.edits == {"a": text}
    target.sync()
    assert path.read_text() == "# Mine\n"


def test_reformatting_is_no_edit_and_is_left_alone(target, path):
    target.sync(LISBON, BRIEF)
    text = path.read_text().replace("\n- ", "\n\n* ").replace("\n", "  \r\n")
    path.write_bytes(text.encode())
    assert set(target.sync(LISBON, BRIEF).values()) == {State.DELIVERED}
    assert path.read_bytes() == text.encode()


def test_a_deleted_line_stays_deleted(target, path):
    target.sync(LISBON, PNPM)
    edit(path, line_with(path, "Lisbon"), "")
    for _ in range(2):
        assert target.sync(LISBON, PNPM, BRIEF)["a"] is State.DELETED
    assert "Lisbon" not in path.read_text()


def test_an_older_copy_of_the_file_is_brought_up_to_date(target, path):
    target.sync(LISBON)
    older = path.read_text()
    target.sync(PNPM)
    path.write_text(older)
    assert target.sync(PNPM) == {"b": State.DELIVERED}
    assert "Lisbon" not in path.read_text()
    assert not target.edits


def test_lines_that_a_person_adds_inside_the_block_outlast_it(target, path):
    target.sync(LISBON)
    line = line_with(path, "Lisbon")
    edit(path, line, line + line.replace("Lives in Lisbon", "Has a cat") + "A note.\n")
    assert set(target.sync(LISBON, PNPM).values()) == {State.DELIVERED}
    target.sync()
    assert path.read_text() == "# Mine\n\n- Has a cat.\nA note.\n"


@pytest.mark.parametrize("side", ["begin", "end"])
def test_a_block_that_lost_a_marker_does_not_swallow_the_text_around_it(target, path, side):
    target.sync(LISBON, BRIEF)
    edit(path, line_with(path, f"signoff:{side}"), "")
    path.write_text(path.read_text() + "Below.\n")
    assert set(target.sync(LISBON, BRIEF).values()) == {State.DELIVERED}
    target.sync()
    assert path.read_text() == "# Mine\nBelow.\n"


def test_purging_destroys_edits_copies_and_a_draft_left_by_a_crash(target, path):
    target.sync(LISBON)
    edit(path, "Lisbon. ", "Porto.\n- Has a cat. ")
    path.write_text(path.read_text() * 2)
    path.with_name(".AGENTS.md.signoff-draft").write_text("Lisbon")
    target.sync(LISBON)
    assert "twice" in target.errors[0]
    purge_document(target="t", document=Document(path), made=set())
    assert tree(path.parent) == {"AGENTS.md": b"# Mine\n# Mine\n"}


def test_an_entry_is_not_written_into_the_file_that_it_came_from(target, path):
    assert target.sync(Entry("a", "Mine", Topic.FACTS, sources=frozenset([path]))) == {
        "a": State.AT_SOURCE
    }
    assert path.read_text() == "# Mine\n"


def test_hermes_can_rewrite_its_memory_around_the_block(runner, path):
    path.write_text("Likes tea\n\n")
    target = runner(planner(Document(path, layout=Layout.SECTIONS, visible_only=True), set()))
    target.sync(Entry("a", "Lives in\u200b Lisbon.", Topic.FACTS))
    entries = [entry.strip() for entry in path.read_text().split("\n§\n")]
    assert "\n§\n".join(entries) == path.read_text().strip()
    assert "Lives in Lisbon." in entries[1]
    path.write_text("\n§\n".join([entries[1], "Likes coffee"]))
    target.sync()
    assert path.read_text() == "Likes coffee"


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("@README first, then @docs/own.md", r"\@README first, then \@docs/own.md"),
        ("Read **@README** and [@NOTES](x)", r"Read **\@README** and [\@NOTES](x)"),
        ("`a`@README`b` *@NOTES", r"`a`\@README`b` \*\@NOTES"),
        ("Run `cat @README`", r"Run `cat \@README`"),
        ("Mail ana@example.test @ noon about `@types/node`", None),
    ],
)
def test_an_item_cannot_import_a_file(target, path, text, written):
    target.sync(Entry("a", text, Topic.RULES))
    assert f"- {written or text} <!--" in path.read_text()
    edit(path, " <!--", " Twice. <!--")
    target.sync(Entry("a", text, Topic.RULES))
    assert target.edits == {"a": f"{text} Twice."}
