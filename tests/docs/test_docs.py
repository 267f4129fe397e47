import re
import shlex

import pytest
import typer

from foundation.conf import DECLARED
from learning.review import kinds
from signoff.cli import load
from tests.docs import settings_page
from tests.helpers import ROOT, approved

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


def test_every_setting_is_documented():
    page = settings_page.PAGE.read_text("utf-8")
    assert page == settings_page.text(), "run: python -m tests.docs.settings_page"
    assert [name for name in DECLARED if f"`{name}`" not in page] == []


@each_page
def test_it_names_only_settings_that_exist(page):
    list(settings_page.declared())
    named = set(re.findall(r"\bSIGNOFF_[A-Z0-9_]*[A-Z0-9]\b(?![_*])", page.read_text("utf-8")))
    assert named - set(DECLARED) <= {"SIGNOFF_SHARED", "SIGNOFF_TEST_DATABASE_URL"}


@each_page
def test_its_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.S)
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [link for link in links if not (page.parent / link).exists()] == []


@each_page
def test_its_commands_and_options_exist(page):
    root = typer.main.get_command(load())
    for line in re.findall(r"(?:^|`)signoff ([a-z][^`\n#|>]*)", page.read_text("utf-8"), re.M):
        command, words = root, line.split()
        while words and hasattr(command, "commands") and not words[0].startswith("-"):
            assert words[0] in command.commands, line
            command = command.commands[words.pop(0)]
        options = {
            name for option in command.params for name in option.opts + option.secondary_opts
        }
        assert set(re.findall(r"(?<![\w-])--[a-z-]+", line)) <= options | {"--help"}, line


def follow(page, cli, tmp_path, monkeypatch):
    """Runs the page's commands, and yields after each one once there is a proposal."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    item = ""
    for line in "".join(blocks(page, "sh")).splitlines():
        command, _, file = line.replace("ID", item).partition(" > ")
        program, *arguments = shlex.split(command)
        if program == "echo":
            output = arguments[0]
        else:
            result = cli(*arguments)
            assert result.exit_code == 0, (line, result.output)
            output = result.stdout
        if file:
            (tmp_path / file).write_text(output)
        if "--state pending" in line:
            item = output.split()[0]
        if item:
            yield


def test_getting_started_works_as_written(cli, tmp_path, monkeypatch):
    notes = tmp_path / "notes" / "CLAUDE.md"
    steps = follow(ROOT / "docs" / "getting-started.md", cli, tmp_path, monkeypatch)
    delivered = [notes.exists() and "Lisbon" in notes.read_text() for _step in steps]
    # After items, approve, context, retire, undo, export and forget.
    assert delivered == [False, True, True, False, True, True, False]


def test_the_example_kind_works(person, web, cli):
    exec(blocks(ROOT / "docs" / "architecture.md", "python")[0], {"__name__": "example"})
    try:
        item = approved(person, "term", "SKU: a stock-keeping unit")
        for url in ("/knowledge/term/", item.get_absolute_url()):
            assert "SKU: a stock-keeping unit" in web.get(url).text
        assert "stock-keeping" in cli.json("context", "--query", "What is a SKU?")["text"]
    finally:
        del kinds.KINDS["term"]


@each_page
def test_the_code_that_it_names_is_there(page):
    folders = "|".join((*settings_page.PACKAGES, "tests"))
    named = re.findall(rf"`((?:{folders})/[\w/]+(?:\.\w+)?)(?::(\w+))?`", page.read_text("utf-8"))
    for path, name in named:
        assert (ROOT / path).exists(), path
        assert not name or re.search(rf"(def|class) {name}\b", (ROOT / path).read_text("utf-8"))


def test_the_code_walk_ends_in_the_block_that_it_shows(cli, tmp_path, monkeypatch):
    page = ROOT / "docs" / "code-walk.md"
    list(follow(page, cli, tmp_path, monkeypatch))
    shown, written = blocks(page, "markdown")[0], (tmp_path / "notes.md").read_text()
    assert re.sub(r"\b[0-9a-f]{6,}", "", written) == re.sub(r"\b[0-9a-f]{6,}", "", shown)
