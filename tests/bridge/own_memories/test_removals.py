import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge.own_memories import cuts, removals
from bridge.own_memories.models import Removal
from bridge.targets.plan import DeliveryError
from foundation.audit.actors import CLI, SYSTEM
from foundation.errors import ConflictError, ForbiddenError
from foundation.text import markdown
from learning.review import decisions, item_erasure
from learning.review.revisions import revise
from tests.helpers import approve

HERMES, OPENCLAW = ".hermes/memories/MEMORY.md", ".openclaw/workspace/MEMORY.md"
OWN = "<!-- signoff:begin a -->\n- Ours.\n<!-- signoff:end a -->\n"


def reject(item):
    return decisions.reject(item=item, revision=item.head.number, actor=CLI)


def take_out(home, words):
    item = reject(home.item(words))
    removals.take_out(item=item, actor=CLI)
    return item


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        (HERMES, "One.\n§\nWrong café.\nStill.\n§\nThree.", "One.\n§\nThree."),
        (HERMES, "One.\r\n§\r\nWrong café.", "One."),
        (HERMES, "Wrong café.\n§\nOurs. <!-- signoff:a.b -->", "Ours. <!-- signoff:a.b -->"),
        (
            OPENCLAW,
            "# M\r\n\r\n- Één.\r\n- Wrong\r\n  café.\r\n- Two.",
            "# M\r\n\r\n- Één.\r\n- Two.",
        ),
        (OPENCLAW, f"One.\n\n<!-- observed: today -->\n\n- Wrong café.\n\n{OWN}", f"One.\n\n{OWN}"),
        (OPENCLAW, "- Wrong café.\n- One.\n- Wrong café.\n", "- One.\n"),
    ],
)
def test_only_the_entry_goes_and_it_comes_back_to_the_byte(home, name, before, after, encoding):
    home.watch("hermes", "openclaw")
    file = home.write(name, before.encode(encoding))
    item = take_out(home, "Wrong")
    assert file.read_bytes() == after.encode(encoding)
    removals.put_back(item=item, actor=CLI)
    assert file.read_bytes() == before.encode(encoding)
    assert {entry.item for entry in removals.unwanted(home.person.pk)} == {item}


def test_a_claude_code_memory_goes_with_its_line_in_the_index_and_undo_restores_both(home, cli):
    home.watch("claude-code")
    topic = home.write(f"{home.claude}/tabs.md", "---\r\nname: tabs\r\n---\r\nUse tabs.\r\n")
    index = home.write(
        f"{home.claude}/MEMORY.md", "- [Tabs](tabs.md) — tabs\n- [CI](ci.md) — slow\n"
    )
    topic.chmod(0o640)
    before = (topic.read_bytes(), index.read_bytes(), topic.stat().st_mode)
    item = home.item("tabs")
    assert f"signoff memory take-out {item.pk}" in cli("reject", item.pk).output
    assert topic.exists()
    cli.json("memory", "take-out", item.pk)
    assert (topic.exists(), index.read_text()) == (False, "- [CI](ci.md) — slow\n")
    cli.json("undo")
    assert (topic.read_bytes(), index.read_bytes(), topic.stat().st_mode) == before
    assert home.inbox() == ["Use tabs."]


@pytest.mark.parametrize(
    ("name", "first", "grown", "restored"),
    [
        (HERMES, "Wrong.\n§\nOne.", "One.\n§\nNew.", "One.\n§\nNew.\n§\nWrong."),
        (OPENCLAW, "# A\n- Wrong.\n# B\n", "New.\n# A\n- Two.", "New.\n# A\n\n- Wrong.\n- Two."),
        (OPENCLAW, "One.\n\nWrong.\n", "Other.", "Other.\n\nWrong.\n"),
        (HERMES, "Wrong.", "Wrong.\n§\nNew.", "Wrong.\n§\nNew."),
    ],
)
def test_putting_back_keeps_what_the_agent_wrote_meanwhile(home, name, first, grown, restored):
    home.watch("hermes", "openclaw")
    home.write(name, first)
    item = take_out(home, "Wrong")
    file = home.write(name, grown)
    removals.put_back(item=item, actor=CLI)
    assert file.read_text() == restored


def test_an_entry_is_found_where_it_has_moved_and_left_if_it_was_reworded(home):
    home.watch("openclaw")
    file = home.write(OPENCLAW, "- Wrong.\n- False.\n")
    file.write_text("- New.\n- Wrong.\n- False, mostly.\n")
    take_out(home, "Wrong")
    assert file.read_text() == "- New.\n- False, mostly.\n"
    item = reject(home.item("mostly"))
    file.write_text("- False, or nearly.\n")
    with pytest.raises(ConflictError, match="no longer has"):
        removals.take_out(item=item, actor=CLI)
    assert file.read_text() == "- False, or nearly.\n"


def test_an_entry_that_others_depend_on_is_left_with_the_reason(home):
    home.watch("openclaw")
    text = "- Never do this:\n  - Push to main.\n\nThe wrong one is this one.\n\n- Lint it first.\n"
    file = home.write(
        OPENCLAW, text.replace("- Never do this:\n  - Push to main.", "Never:\n\n- Push.")
    )
    before = file.read_text()
    with pytest.raises(ConflictError, match="line 5"):
        take_out(home, "wrong one")
    assert file.read_text() == before


def test_only_a_person_takes_out_and_only_what_they_turned_down(home):
    home.watch("hermes")
    file = home.write(HERMES, "Use rg.")
    with pytest.raises(ConflictError, match="turned down"):
        removals.take_out(item=home.item("rg"), actor=CLI)
    with pytest.raises(ForbiddenError):
        removals.take_out(item=reject(home.item("rg")), actor=SYSTEM)
    assert file.read_text() == "Use rg."


def test_the_words_from_before_an_approved_edit_can_be_taken_out(home):
    home.watch("hermes")
    file = home.write(HERMES, "Use grep.")
    item = home.item("grep")
    item = approve(revise(item=item, payload=item.spec.parse("Use rg."), revision=1, actor=CLI))
    removals.take_out(item=item, actor=CLI)
    assert file.read_text() == ""
    removals.put_back(item=item, actor=CLI)
    assert (file.read_text(), home.inbox()) == ("Use grep.", [])


def test_a_write_that_fails_changes_nothing(home):
    home.watch("claude-code")
    index = home.write(f"{home.claude}/MEMORY.md", "- [Tabs](tabs.md)\n")
    home.write(f"{home.claude}/tabs.md", "---\nname: tabs\n---\nUse tabs.").chmod(0o444)
    with pytest.raises(DeliveryError, match="read-only"):
        take_out(home, "tabs")
    assert (index.read_text(), Removal.objects.count()) == ("- [Tabs](tabs.md)\n", 0)


def test_the_removed_bytes_are_not_exported_and_go_when_the_item_is_erased(home, cli):
    home.watch("hermes")
    home.write(HERMES, "The DB is pg://a:Zk83hfL2pQ9x@db/x")
    item = take_out(home, "DB")
    assert "Zk83hfL2pQ9x" not in json.dumps(cli.json("export"))
    item_erasure.erase(items=[item], actor=CLI)
    assert not Removal.objects.exists()


def test_rejecting_in_the_inbox_offers_the_removal_which_stays_on_the_audit_page(home, web):
    home.watch("hermes")
    file, item = home.write(HERMES, "Use <b>grep</b>."), home.item("grep")
    url, decided = f"/items/{item.pk}/memory/", {"item": item.pk, "revision": 1, "action": "reject"}
    assert url not in web.get("/").text
    offer = web.post("/", decided, headers={"HX-Request": "true"}).text
    assert "Hermes still has “Use &lt;b&gt;grep&lt;/b&gt;.” in its own memory." in offer
    assert url in web.get("/memories/").text
    assert "Put it back" in web.post(url, headers={"HX-Request": "true"}).text
    assert file.read_text() == ""
    web.post(url, {"put_back": ""})
    assert file.read_text() == "Use <b>grep</b>."


@given(
    st.lists(st.from_regex(r"[a-z]{1,3}(\n[a-z])?", fullmatch=True), min_size=1, max_size=5),
    st.integers(0, 4),
)
def test_a_cut_leaves_a_file_as_hermes_would_have_written_it(entries, number):
    text, number = "\n§\n".join(entries), number % len(entries)
    note = markdown.sections(text)[number]
    left, cut = cuts.cut(text, note.line, note.last_line, in_sections=True)
    assert left == "\n§\n".join(entries[:number] + entries[number + 1 :])
    assert cuts.put_back(left, cut) == text
