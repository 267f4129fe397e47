"""Nothing is lost silently."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from apprise.plugins.dingtalk import NotifyDingTalk
from apprise.plugins.wecombot import NotifyWeComBot

from conversations.models import Conversation
from conversations.removal import delete_conversation
from foundation.audit.actors import CLI
from foundation.errors import SetupError
from foundation.notify.channels import add_channel, send_test
from foundation.notify.models import Channel
from foundation.tokens.actions import create_agent_token

OPENING = ["Hello", "How can I help?"]


def conversation(*texts):
    roles = ["user", "assistant"] * len(texts)
    messages = [{"role": role, "content": text} for role, text in zip(roles, texts, strict=False)]
    return {"id": "c1", "messages": messages}


def turns():
    rows = Conversation.objects.all()
    return {row.agent.name: [turn.text for turn in row.read_turns()] for row in rows}


@pytest.fixture
def post(db, client):
    def post(agent, *texts):
        headers = {"Authorization": f"Bearer {create_agent_token(actor=CLI, agent_name=agent)[1]}"}
        body = conversation(*texts)
        return client.post("/api/v1/conversations", body, "application/json", headers=headers)

    return post


def test_two_agents_may_use_one_id_and_open_alike(post):
    for agent in ("billing", "travel"):
        assert post(agent, *OPENING).json()["turns"] == 2
    for agent in ("billing", "travel") * 2:
        post(agent, *OPENING, f"About {agent}")
    assert turns() == {name: [*OPENING, f"About {name}"] for name in ("billing", "travel")}


@pytest.mark.parametrize(("erased", "kept"), [("billing", "travel"), ("travel", "billing")])
def test_erasing_one_of_the_two_leaves_the_other_as_it_is(post, erased, kept):
    post("billing", *OPENING), post("travel", *OPENING)
    delete_conversation(conversation=Conversation.objects.get(agent__name=erased), actor=CLI)
    post("billing", *OPENING), post("travel", *OPENING)
    assert turns() == {kept: OPENING}


def test_a_file_counts_once_under_any_agent_unless_it_differs(cli, tmp_path):
    path = tmp_path / "c.json"
    for agent, texts in [("a", OPENING), ("b", OPENING), ("c", [*OPENING, "More"])]:
        path.write_text(json.dumps(conversation(*texts)))
        cli.json("import", path, "--agent", agent)
    assert turns() == {"a": OPENING, "c": [*OPENING, "More"]}


class Bot(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(self.server.answer).encode())


@pytest.mark.parametrize(
    ("plugin", "url"),
    [(NotifyWeComBot, "wecombot://wrongkey"), (NotifyDingTalk, "dingtalk://wrongkey/")],
)
def test_a_bot_that_refuses_with_status_200_has_not_been_told(db, monkeypatch, plugin, url):
    with HTTPServer(("127.0.0.1", 0), Bot) as bot:
        threading.Thread(target=bot.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(plugin, "notify_url", f"http://127.0.0.1:{bot.server_port}/")
        channel = add_channel(url=url, events=[], actor=CLI)
        try:
            bot.answer = {"errcode": 93000, "errmsg": "invalid webhook url"}
            with pytest.raises(SetupError, match="93000: invalid webhook url"):
                send_test(channel)
            assert Channel.objects.get().sent_at is None
            bot.answer = {"errcode": 0, "errmsg": "ok"}
            send_test(channel)
            assert Channel.objects.get().sent_at
        finally:
            bot.shutdown()
