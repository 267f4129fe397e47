import html
import re
import shlex
from urllib.parse import parse_qsl, urlsplit

import pytest
from django.urls import reverse

from foundation.accounts.models import Role
from foundation.audit.actors import CLI
from foundation.people.agents import ensure_agent
from learning.review.models import Scope
from tests.bridge.files import holding
from tests.helpers import approve, pending

RULE = "preference", "Never use npm."
SKILL = "skill", "Ship it\n\nRun make dist, never npm."


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    return tmp_path


@pytest.fixture
def shop(home):
    for name in (".git", "src"):
        (home / "my shop" / name).mkdir(parents=True)
    return home / "my shop"


@pytest.fixture
def used(converse):
    """``used("codex", folder)`` holds a conversation there, and gives its project's scope."""

    def used(host, folder):
        agent, _new = ensure_agent(name=host, actor=CLI)
        return Scope(project_id=converse("Hello.", agent=agent, cwd=str(folder)).project_id)

    return used


def commands(result):
    return [shlex.split(line) for line in re.findall(r"^  signoff (.*)", result.stderr, re.M)]


def links(page):
    return re.findall(r'href="([^"]*)"[^>]*>Add a target', html.unescape(page.text))


def test_approve_gives_a_command_for_each_host_of_the_project_and_they_work(
    cli, person, shop, used
):
    used("claude-code", shop)
    scope = used("codex", shop / "src")
    ids = [pending(person, *item, scope).pk for item in (RULE, SKILL)]
    first, second = commands(cli("approve", *ids, "--yes"))
    assert second == ["target", "add", "codex", str(shop), "--project", "my shop"]
    assert holding(shop, "npm") == set()
    assert commands(cli(*first)) == commands(cli("target", "list")) == [second]
    assert commands(cli(*second)) == []
    places = {path.split("/")[0] for path in holding(shop, "npm")}
    assert places == {"AGENTS.md", ".agents", ".claude"}


def test_projects_of_one_name_are_told_apart_by_their_folders(cli, person, home, used):
    for owner in "ab":
        (home / owner / "api" / ".git").mkdir(parents=True)
        scope = used("codex", home / owner / "api")
    (command,) = commands(cli("approve", pending(person, *RULE, scope).pk, "--yes"))
    cli(*command)
    assert holding(home, "npm") == {"b/api/AGENTS.md"}


@pytest.mark.parametrize(
    ("host", "folder", "item", "words"),
    [
        ("codex", "gone", RULE, ["codex", "FOLDER"]),
        ("codex", "", RULE, ["codex", "FOLDER"]),
        ("helper", "my shop", RULE, ["markdown", "FILE"]),
        ("hermes", "my shop", SKILL, ["skills", "FOLDER"]),
    ],
)
def test_what_is_not_known_is_left_to_the_person(
    cli, person, shop, used, host, folder, item, words
):
    scope = used(host, shop.parent / folder)
    (command,) = commands(cli("approve", pending(person, *item, scope).pk, "--yes"))
    assert command[2:4] == words


def test_a_target_of_the_persons_own_choice_is_enough(cli, person, shop, used):
    scope = used("codex", shop)
    cli("target", "add", "markdown", shop / "NOTES.md", "--project", shop)
    assert commands(cli("approve", pending(person, *RULE, scope).pk, "--yes")) == []


def test_the_card_and_the_decision_link_to_a_form_that_is_filled_in(sign_in, person, shop, used):
    item = pending(person, *RULE, used("codex", shop / "src"))
    assert links(sign_in("audrey", Role.AUDITOR).get(item.get_absolute_url())) == []
    web = sign_in()
    (link,) = links(web.get(item.get_absolute_url()))
    approve(item)
    assert links(web.get(reverse("item-decided", args=[item.pk]))) == [link]
    assert links(web.get(item.get_absolute_url())) == [link]
    form = web.get(link).text
    assert 'value="~/my shop"' in form and 'value="codex" selected' in form
    web.post(link, dict(parse_qsl(urlsplit(link).query)))
    assert holding(shop, "npm") == {"AGENTS.md"}
    assert links(web.get(item.get_absolute_url())) == []
