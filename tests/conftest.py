"""Fixtures for every test. ``scratch`` has made HOME and SIGNOFF_HOME temporary by now."""

import os
import shutil
import time
from functools import cache
from pathlib import Path

import pytest
import typer
from django.contrib.auth.models import User
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import crypto, timezone, translation
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from foundation.accounts.models import Account, Role
from foundation.audit.actors import CLI
from foundation.encryption import caches, keys
from foundation.jobs import batches
from foundation.people import directory
from foundation.people.agents import ensure_agent
from signoff import schema
from signoff.garbage import uncollected
from tests.helpers import Installation, need, store_conversation

ROOT = Path(__file__).parent.parent
_built_once = cache(typer.main.get_command)

# The same examples in every run, however slow the machine. `--hypothesis-profile explore` tries
# new ones.
hypothesis_settings.register_profile("explore", deadline=None)
hypothesis_settings.register_profile(
    "repeatable", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
hypothesis_settings.load_profile("repeatable")


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock():
        MigrationRecorder(connection).ensure_schema()
        schema.record_migrations()


@pytest.fixture(autouse=True)
def _wordless_csrf_tokens(monkeypatch):
    """A token of random letters now and then spells a word that a test looks for in the page."""
    monkeypatch.setattr(
        "django.middleware.csrf.get_random_string",
        lambda length, allowed_chars: crypto.get_random_string(length, "QX"),
    )


@pytest.fixture(autouse=True)
def _within_one_day():
    """Today's list and the daily figures start anew at midnight, so no test begins just before."""
    now = timezone.localtime()
    left = 86_400 - (now.hour * 3600 + now.minute * 60 + now.second)
    if left <= 30:
        time.sleep(left)


@pytest.fixture(autouse=True)
def _forget_keys():
    """Each test has a database of its own, so keys from the last one are wrong."""
    keys.installation_key.cache_clear()
    for person_id in caches.cached_people():
        caches.drop(person_id)


@pytest.fixture(autouse=True)
def _in_english():
    """A request leaves its language active in the thread."""
    translation.deactivate()


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(os.environ.get("SIGNOFF_SHARED") or ROOT.parent / "shared") / "data"
    need(folder.is_dir(), "the public data sets are not beside the checkout")
    return folder


@pytest.fixture
def person(db):
    return directory.ensure_person("me")


@pytest.fixture
def agent(db):
    return ensure_agent(name="helper", actor=CLI, learn=True)[0]


@pytest.fixture
def run_jobs(db):
    """Call it to run every job that the test has caused, failing if one of them does."""

    def run(*, may_fail=False):
        jobs.adopt_orphans()
        jobs.finish()
        troubles = [f"{job.name}: {job.note}" for job in jobs.troubles()]
        assert may_fail or not troubles, troubles
        return troubles

    with batches.batch() as jobs:
        yield run


@pytest.fixture
def converse(person, agent):
    """``converse("I live in Lisbon.", Turn(...), project="shop")`` stores a conversation."""

    def converse(*turns, person=person, agent=agent, **fields):
        return store_conversation(turns, person, agent, **fields)

    return converse


@pytest.fixture
def sign_in(db, client):
    """``sign_in("ana", Role.MEMBER)`` gives the client, signed in as that user."""

    def sign_in(name="me", role=Role.ADMIN, agents=()):
        user, _ = User.objects.get_or_create(username=name)
        account, _ = Account.objects.update_or_create(user=user, defaults={"role": role})
        account.agents.set(agents)
        client.force_login(user, "django.contrib.auth.backends.ModelBackend")
        return client

    return sign_in


@pytest.fixture
def web(sign_in):
    return sign_in()


@pytest.fixture
def cli(db, monkeypatch):
    """Runs a command in this process. ``cli.json(...)`` parses its output, and wants exit 0."""
    from tests.helpers import Cli

    monkeypatch.setattr("signoff.cli.base.prepare", lambda: None)
    monkeypatch.setattr("typer.testing._get_command", _built_once)
    return Cli()


@pytest.fixture(scope="session")
def _migrated_folder(tmp_path_factory):
    template = Installation(tmp_path_factory.mktemp("template"))
    template.json("items")
    return template.data


@pytest.fixture
def installation(tmp_path, _migrated_folder):
    """Signoff in real processes, on SQLite, with its own HOME and data folder."""
    made = Installation(tmp_path)
    shutil.copytree(_migrated_folder, made.data)
    yield made
    made.stop()


@pytest.fixture(scope="module")
def chromium():
    from playwright.sync_api import sync_playwright

    names = ("chromium", "chromium-browser", "google-chrome")
    program = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
    need(program, "Chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@pytest.fixture
def browser_page(chromium, request):
    """A page that fails the test if its console shows an error."""
    if "installation" in request.fixturenames:
        # Set up first, it stops last. A page that outlives its server fails to load things.
        request.getfixturevalue("installation")
    context = chromium.new_context(viewport={"width": 1440, "height": 900})
    page, errors = context.new_page(), []
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("console", lambda line: errors.append(line.text) if line.type == "error" else None)
    press = page.keyboard.press

    def press_once_loaded(key, **options):
        """A link's page can be read before the script that hears its keys has run."""
        page.wait_for_load_state()
        press(key, **options)

    page.keyboard.press = press_once_loaded
    yield page
    context.close()
    assert [error for error in errors if "status of 4" not in error] == []


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    with uncollected():
        return (yield)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """Lets a second run, on the other database, leave out the tests that touch none."""
    foreign = [
        item
        for item in items
        if (only := item.get_closest_marker("only_on")) and connection.vendor not in only.args
    ]
    config.hook.pytest_deselected(items=foreign)
    items[:] = [item for item in items if item not in foreign]
    for item in items:
        if {"db", "transactional_db"} & set(item.fixturenames) or item.get_closest_marker(
            "django_db"
        ):
            item.add_marker(pytest.mark.database)
