import json
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import time_machine

from foundation.accounts.models import Role
from foundation.audit.actors import CLI
from foundation.jobs import runner, schedules
from foundation.jobs.models import Job
from foundation.notify.channels import add_channel
from foundation.notify.models import Channel
from foundation.notify.outbox import Event, notify
from learning.review.automatic import move
from learning.review.states import State
from learning.trust.transitions import POOR_OUTCOMES
from tests.helpers import approved, pending


class Service(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.server.status == 200:
            self.server.messages.append(f"{sent['title']}\n{sent['message']}")
        self.send_response(self.server.status)
        self.end_headers()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def service():
    with HTTPServer(("127.0.0.1", 0), Service) as server:
        server.status, server.messages = 200, []
        server.url = f"json://127.0.0.1:{server.server_port}/hook-token-123"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def channel(db, service):
    return add_channel(url=service.url, events=Event.values, actor=CLI)


@pytest.fixture
def clock():
    with time_machine.travel(datetime(2026, 3, 11, 8, tzinfo=UTC)) as traveller:
        yield traveller


def send():
    while runner.run_next(Job.objects.filter(name__startswith="notify.")):
        pass


@pytest.mark.parametrize("event", Event)
def test_a_message_is_counts_and_a_link(channel, service, event, monkeypatch):
    monkeypatch.setenv("SIGNOFF_URL", "https://signoff.example")
    notify(event, items=2)
    assert service.messages == []
    send()
    title, counts, link = service.messages[0].splitlines()
    assert (title, counts) == (f"Signoff: {event.label}", "Items no longer served: 2")
    assert link.startswith("https://signoff.example/")


def test_text_cannot_be_passed_as_a_count(channel):
    with pytest.raises(ValueError, match="counts"):
        notify(Event.SYNC, quote=1)
    with pytest.raises(ValueError, match="counts"):
        notify(Event.SYNC, items="I live in Lisbon.")


def test_a_channel_gets_only_its_events(db, service):
    add_channel(url=service.url, events=["dream"], actor=CLI)
    notify(Event.SYNC, conversations=1)
    send()
    assert service.messages == []


def test_a_failed_send_is_shown_and_retried(clock, channel, service, web):
    service.status = 500
    notify(Event.SYNC, conversations=3)
    send()
    assert "500" in Channel.objects.get().error
    assert "Failing" in web.get("/settings/").text
    service.status = 200
    clock.shift(timedelta(minutes=1))
    send()
    assert len(service.messages) == 1
    assert Channel.objects.get().error == ""


def test_after_a_day_the_job_fails_and_its_counts_go_out_with_the_next(clock, channel, service):
    service.status = 500
    notify(Event.SYNC, conversations=3)
    clock.shift(timedelta(hours=25))
    send()
    assert "500" in Job.objects.get(state="failed").note
    service.status = 200
    notify(Event.SYNC, conversations=1)
    send()
    assert "Conversations: 4" in service.messages[0]


def test_a_burst_is_added_up_into_one_message(clock, channel, service):
    for count in (1, 2, 3):
        notify(Event.SYNC, conversations=count)
        send()
    clock.shift(timedelta(minutes=31))
    send()
    counts = [message.splitlines()[1] for message in service.messages]
    assert counts == ["Conversations: 1", "Conversations: 5"]


def test_what_waits_is_counted_each_morning_unless_nothing_does(clock, channel, service, person):
    schedules.tick()
    clock.shift(timedelta(hours=2))
    schedules.tick()
    send()
    assert service.messages == []
    pending(person, "fact", "Lives in Lisbon.")
    clock.shift(timedelta(hours=23, minutes=30))
    schedules.tick()
    send()
    (message,) = service.messages
    assert "Items in the inbox: 1\nNew since yesterday: 1" in message
    assert "Lisbon" not in message


def test_a_demotion_and_a_dream_are_notified(channel, service, person, cli):
    item = approved(person, "fact", "Lives in Lisbon.")
    move(item=item, to=State.QUARANTINED, reason=POOR_OUTCOMES)
    send()
    cli.json("dream")
    titles = [message.splitlines()[0] for message in service.messages]
    assert titles == ["Signoff: An item was demoted", "Signoff: Dream done"]


def test_an_admin_adds_tests_and_removes_a_channel(web, service):
    page = web.post("/settings/notifications/", {"url": service.url}, follow=True).text
    assert "Send a test" in page
    assert "hook-token-123" not in page
    url = f"/settings/notifications/{Channel.objects.get().pk}/"
    assert "The test was sent" in web.post(url, {"action": "test"}, follow=True).text
    assert "Notifications work." in service.messages[0]
    service.status = 403
    assert "403" in web.post(url, {"action": "test"}, follow=True).text
    web.post(url, {"action": "remove"})
    assert not Channel.objects.exists()


@pytest.mark.parametrize("role", [Role.MEMBER, Role.REVIEWER, Role.AUDITOR])
def test_only_an_admin_sets_urls(sign_in, service, role):
    assert (
        sign_in("bo", role).post("/settings/notifications/", {"url": service.url}).status_code
        == 403
    )


@pytest.mark.parametrize("url", ["", "nonsense", "nope://hook-token-123", "tgram://", "json://\n"])
def test_a_wrong_url_is_refused_without_being_repeated(cli, url, caplog):
    result = cli("notify", "add", url)
    assert result.exit_code == 1
    assert "Apprise URL" in result.stderr
    assert "hook-token-123" not in result.stderr + caplog.text


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("mailtos://ana:secret@example.com", "E-Mail"),
        ("slack://T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7FQ/#general", "Slack"),
        ("tgram://123456789:abcdefg_hijklmnop/100", "Telegram"),
        ("wecombot://abc123", "WeCom Bot"),
    ],
)
def test_the_usual_services_are_known(cli, url, name):
    assert cli.json("notify", "add", url)["service"] == name
