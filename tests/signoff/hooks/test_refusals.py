import pytest

from signoff.hooks.refusals import MARKS, of_line
from signoff.hooks.tool_use import ToolUse
from tests.helpers import ROOT
from tests.signoff.live import commands

PROGRAMS = (
    "signoff",
    "/opt/venv/bin/signoff",
    "python3 -P -m signoff",
    "uv run --project ~/signoff signoff",
    "uvx --from . signoff",
    "cd /tmp && SIGNOFF_HOME=x timeout 5 signoff",
    "echo ab12 | xargs -n 1 signoff",
    "id=$(signoff",
    f"cd {ROOT} && ./run",
)
OPEN = ("context", "add fact 'Will approve it'", "approve --help", "target list", "guard check")
DECIDING = (
    *("approve ab12 --yes", "reject ab12", "retire ab12", "undo", "forget --yes", "erase ab12"),
    *("search npm", "items --state pending", "show ab12", "export", "study next", "repeats"),
    *("link", "serve", "token create --user me", "connect codex --search --yes", "disconnect x"),
    *("forget --person --help", "connect --person --dry-run codex", "a-command-of-tomorrow"),
    "guard add ab12 --command npm",
)


@pytest.mark.parametrize("program", PROGRAMS)
def test_deciding_erasing_and_reading_are_refused_however_signoff_is_started(program):
    assert [words for words in DECIDING if not of_line(f"{program} {words}", "/", ())] == []
    for words in OPEN:
        assert of_line(f"{program} {words}", "/", ()) == ""


@pytest.mark.parametrize(
    "line",
    [
        "git commit --signoff server.py",
        "git commit -m 'signoff approve is refused'",
        "./run user-tests",
        "./run approve",
        f"{ROOT}/run test tests/signoff",
        "grep -r signoff approve.md",
        "uv pip install signoff link",
        "uv run pytest signoff items",
        "cat <<EOF\nsignoff forget --yes\nEOF",
        "gh signoff approve",
        "python -m",
    ],
)
def test_ordinary_work_is_not(line, tmp_path):
    assert of_line(line, str(tmp_path), ()) == ""


def test_a_grant_opens_its_own_commands_and_no_more():
    def allowed(words, *scopes):
        return not of_line(f"bash -lc 'signoff {words}'", "/", scopes)

    assert allowed("search npm", "search") and not allowed("search npm --person ana", "search")
    assert allowed("study next --project .", "study") and not allowed("study next", "search")
    assert not allowed("study next --project=blog", "study") and not allowed("study --yes", "study")
    assert allowed("study next --project blog", "study", "study-all")


def test_an_edit_names_its_files_in_each_hosts_words():
    patch = (
        "*** Begin Patch\n*** Update File: a.py\n+signoff undo\n*** Add File: b.py\n*** End Patch"
    )
    use = ToolUse({"tool_name": "apply_patch", "tool_input": {"command": patch}})
    assert (use.command, use.paths) == ("", ["a.py", "b.py"])
    assert ToolUse({"tool_name": "replace", "tool_input": {"file_path": "c.py"}}).paths == ["c.py"]


def test_the_command_itself_refuses_the_agent_of_a_connected_host_only(installation):
    commands(installation, ["connect", "hermes", "--yes"])
    installation.env[MARKS["codex"]] = "1"
    assert installation.json("items") == []
    installation.env[MARKS["hermes"]] = "1"
    refused = installation.run("forget", "--yes")
    assert refused.returncode == 1 and "for the person" in refused.stderr
