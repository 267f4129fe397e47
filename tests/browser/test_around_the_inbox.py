"""Around the inbox. The server is in this process and runs no job, so a test decides when each
step of the work happens, and sees every state in between."""

import json
import re

import pytest
from django.conf import settings
from django.core.signals import request_finished, request_started
from django.utils import translation
from playwright.sync_api import expect

from bridge.targets.models import Target
from conversations.models import Conversation
from foundation.audit.actors import CLI
from foundation.data_rights import erasure
from foundation.jobs import runner
from foundation.jobs.models import Job
from foundation.people import directory
from foundation.people.agents import ensure_agent
from foundation.people.models import Person, Project
from learning.llm.endpoint import Endpoint
from learning.llm.faults import explained
from learning.review.models import Scope
from tests.browser.faults import faults_here
from tests.helpers import approved, eventually, pending, reply

pytestmark = pytest.mark.only_on("sqlite")

PHONE = {"width": 390, "height": 844}


@pytest.fixture(scope="module", autouse=True)
def _database_beside_playwright():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield


@pytest.fixture
def page(live_server, transactional_db, sign_in, browser_page):
    """Signed in as the admin. ``page.visit`` takes a path."""
    open_requests = []

    def started(**_):
        open_requests.append(1)

    def finished(**_):
        open_requests.pop()

    session = sign_in().session.session_key
    cookie = {"name": settings.SESSION_COOKIE_NAME, "value": session, "url": live_server.url}
    browser_page.context.add_cookies([cookie])
    browser_page.visit = lambda path: browser_page.goto(live_server.url + path)
    request_started.connect(started)
    request_finished.connect(finished)
    yield browser_page
    # A poll must not meet the emptying of the database.
    browser_page.goto("about:blank")
    eventually(lambda: not open_requests)


def upload(page, *typed):
    chats = [
        {"id": text, "messages": [{"role": "user", "content": text}], "agent": "helper"}
        for text in typed
    ]
    content = "\n".join(map(json.dumps, chats)).encode()
    page.visit("/conversations/import/")
    file = {"name": "chats.jsonl", "mimeType": "text/plain", "buffer": content}
    page.locator("[name=files]").set_input_files(file)
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.locator("#current")).to_contain_text("Read 0")


def is_in_view(locator):
    box = locator.bounding_box()
    return box["x"] >= 0 and box["x"] + box["width"] <= PHONE["width"]


def test_an_import_shows_reading_then_learning_then_its_own_proposals(page, person, run_jobs):
    pending(person, "fact", "Was here before")
    upload(page, "I live in Lisbon.")
    result = page.locator("#current")
    assert runner.run_next(Job.objects.filter(name="conversations.import"))
    expect(result).to_contain_text("Still learning")
    expect(result).not_to_contain_text("Nothing")
    run_jobs()
    expect(result).to_contain_text("1 proposal waits for you")
    assert faults_here(page) == []
    result.get_by_role("link", name="Review what was learned").click()
    expect(page.locator(".rows b")).to_have_text(["Lives in Lisbon"])

    page.get_by_role("link", name="Open conversation").click()
    page.locator("h2:text('What came from it') + .box").get_by_text("Lives in Lisbon").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Lives in Lisbon")

    upload(page, "I live in Lisbon.")
    run_jobs()
    expect(result).to_contain_text("was imported before")


def test_an_empty_inbox_says_that_more_is_coming_and_fills_by_itself(page, converse, run_jobs):
    converse("I live in Lisbon.")
    page.visit("/")
    expect(page.locator("#card-title")).to_have_text("Still learning")
    run_jobs()
    expect(page.locator("#card-title")).to_have_text("Lives in Lisbon")
    expect(page.get_by_role("link", name="Inbox")).to_contain_text("1")


def test_one_choice_holds_on_every_page_and_an_older_tab_keeps_its_own(page, person, converse):
    ana, demo = directory.ensure_person("ana"), directory.ensure_person("demo")
    for whose, word in ((person, "Mine"), (ana, "Hers"), (demo, "Invented")):
        pending(whose, "fact", f"{word} waits")
        approved(whose, "fact", f"{word} is served")
    page.visit("/")
    assert sorted(page.locator(".rows b").all_inner_texts()) == ["Hers waits", "Mine waits"]
    older = page.context.new_page()
    older.goto(page.url.partition("?")[0] + "knowledge/lesson/add/")

    wide = page.viewport_size
    page.set_viewport_size(PHONE)
    page.locator(".whose summary").click()
    expect(page.get_by_role("link", name="The demo")).to_be_in_viewport(ratio=1)
    page.get_by_role("link", name="The demo").click()
    page.set_viewport_size(wide)
    expect(page.locator(".rows b")).to_have_text(["Invented waits"])
    page.get_by_text("More", exact=True).click()
    page.get_by_role("link", name="Playground").click()
    expect(page.locator(".whose summary")).to_contain_text("The demo")
    expect(page.locator("main")).to_contain_text("Invented is served")
    expect(page.locator("main")).not_to_contain_text("Mine is served")

    older.locator("textarea").first.fill("Seed it first")
    older.locator("main form button.go").click()
    older.wait_for_url(re.compile("/items/"))
    older.close()
    page.visit("/?person=mine")
    assert sorted(page.locator(".rows b").all_inner_texts()) == ["Mine waits", "Seed it first"]


def test_the_demo_gets_no_real_target_and_is_removed_with_its_pool(page, person, tmp_path):
    demo, (agent, _new) = directory.ensure_person("demo"), ensure_agent(name="demo", actor=CLI)
    approved(demo, "fact", "Is invented")
    pending(directory.pool_of(agent), "lesson", "Invent more.")
    real = tmp_path / "AGENTS.md"
    page.visit(f"/agents/targets/new/?person={demo.pk}&type=markdown&location={real}")
    expect(page.locator("main")).to_contain_text("The demo is invented")
    assert not Target.objects.exists()

    page.visit("/")
    page.locator(".whose summary").click()
    page.get_by_role("button", name="Remove the demo").click()
    expect(page.get_by_text("The demo is removed.")).to_be_visible()
    assert list(Person.objects.all()) == [person]


def test_a_person_alone_sees_a_short_menu_and_the_rest_after_one_click(page, person):
    page.visit("/")
    links = page.get_by_role("navigation", name="Main").locator(".links").get_by_role("link")
    assert links.count() <= 6
    assert page.locator(".whose").count() == 0
    for group in page.locator(".group summary").all():
        group.click()
    assert links.count() >= 20
    page.get_by_role("link", name="Curator").click()
    expect(page.locator("[aria-current=page]")).to_be_visible()


def test_projects_with_one_name_are_told_apart_and_compared_before_a_merge(page, person, converse):
    for owner in ("acme", "kube", "mirror"):
        held = converse("Hello.", git_remote=f"git@git.example:{owner}/git-sync.git")
    pending(person, "preference", "Be brief.", Scope(project_id=held.project_id))
    page.visit("/")
    expect(page.locator(".rows")).to_contain_text("git-sync (mirror)")
    expect(page.locator(".card")).to_contain_text("git-sync (mirror)")
    page.visit("/conversations/projects/")
    page.get_by_label("This one").select_option(label="git-sync (mirror)")
    page.get_by_label("becomes part of").select_option(label="git-sync (kube)")
    page.get_by_role("button", name="Compare them").click()
    places = ["git.example/mirror/git-sync", "git.example/kube/git-sync"]
    expect(page.locator("td small")).to_have_text(places)
    assert Project.objects.count() == 3
    assert faults_here(page) == []
    page.get_by_role("button", name="Merge").click()
    expect(page.locator("td.main a")).to_have_text(["git-sync (acme)", "git-sync (kube)"])


def test_a_link_is_made_to_a_persons_own_page_which_is_paged(page, live_server, monkeypatch):
    monkeypatch.setenv("SIGNOFF_URL", live_server.url)
    ana = directory.ensure_person("ana")
    for number in range(26):
        pending(ana, "fact", f"Owns hive number {number}")
    page.visit("/people/")
    page.get_by_role("link", name="ana", exact=True).click()
    page.get_by_role("button", name="Make a link").click()
    link = page.get_by_label("Send this link to ana").input_value()
    page.context.clear_cookies()
    page.goto(link)
    expect(page.get_by_role("button", name="Approve", exact=True)).to_have_count(25)
    page.get_by_role("link", name="Next").click()
    expect(page.locator("b.text")).to_have_text(["Owns hive number 0"])


def test_a_long_conversation_is_paged_and_evidence_opens_at_its_turn(page, converse, run_jobs):
    converse(*(reply(f"Step {n}.") for n in range(230)), "I live in Lisbon.")
    run_jobs()
    page.visit(f"/conversations/{Conversation.objects.get().pk}/")
    expect(page.locator(".turn")).to_have_count(100)
    page.get_by_role("link", name="Next").first.click()
    expect(page.locator(".turn").first).to_contain_text("Step 100.")
    page.visit("/")
    page.get_by_role("link", name="Open conversation").click()
    expect(page.locator(".turn:target")).to_contain_text("I live in Lisbon.")
    expect(page.locator(".turn:target")).to_be_in_viewport()


def test_on_a_phone_revoke_and_what_the_log_is_about_are_in_view(page, person, cli):
    cli.json("token", "create", "--agent", "a-helper-with-a-rather-long-name", "--person", "me")
    approved(person, "fact", "Is a nurse")
    page.set_viewport_size(PHONE)
    page.visit("/settings/tokens/")
    assert is_in_view(page.get_by_role("button", name="Revoke"))
    page.visit("/audit/")
    assert is_in_view(page.get_by_role("link", name="Is a nurse").first)


def test_notes_errors_and_receipts_are_in_the_readers_language(page, person):
    refusal = explained(Endpoint("https://llm.example/v1", "m"), 401, {}, None)
    Job.objects.create(name="study.read", state="failed", queue="llm", note=str(refusal))
    item = pending(person, "fact", "Is a nurse")
    item.summary = "2 conversations"
    item.save()
    with translation.override("zh-hans"):
        receipt = erasure.forget(person=directory.ensure_person("ana"), actor=CLI)

    page.visit(f"/my-data/receipts/{receipt.pk}/")
    expect(page.locator("main")).to_contain_text("The original transcript files")
    assert not re.search("[一-鿿]", page.locator("main").inner_text())
    assert faults_here(page) == []
    page.context.set_extra_http_headers({"Accept-Language": "zh-CN"})
    page.visit("/jobs/")
    expect(page.locator("main")).to_contain_text("llm.example 不接受该密钥")
    page.visit("/")
    expect(page.locator(".rows")).to_contain_text("2 次对话")
