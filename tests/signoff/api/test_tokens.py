import re
import socket
import subprocess
from shutil import which

import pytest
import time_machine
from django.urls import reverse

from foundation.accounts.models import Role
from foundation.people.agents import get_agent
from foundation.tokens import conf, limits
from foundation.tokens.models import Token
from tests.helpers import eventually, need


def status(client, secret):
    headers = {"Authorization": f"Bearer {secret}"}
    return client.post("/api/v1/context", {}, "application/json", headers=headers).status_code


def test_a_token_is_made_listed_without_its_secret_and_revoked(cli, client, person):
    made = cli.json("token", "create", "--agent", "bot", "--person", "me", "--scope", "search")
    assert status(client, made["token"]) == 200
    (listed,) = cli.json("token", "list")
    assert (listed["person"], listed["scopes"], bool(listed["used_at"])) == ("me", ["search"], True)
    stored = f"{list(Token.objects.values())}{listed}{cli.json('export')}"
    assert made["token"][8:-4] not in stored
    cli.json("token", "revoke", listed["id"])
    assert status(client, made["token"]) == 401


def test_learning_stays_off_until_it_is_asked_for(cli):
    assert "Nothing is learned" in cli("token", "create", "--agent", "bot").stderr
    assert not get_agent("bot").learns_profile
    assert "switched on" in cli("token", "create", "--agent", "bot", "--learn").stderr
    assert get_agent("bot").learns_profile


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["create"], 2),
        (["create", "--agent", "a", "--user", "me"], 2),
        (["create", "--agent", "a", "--scope", "approve"], 1),
        (["create", "--user", "nobody"], 1),
        (["revoke", "nothing"], 1),
    ],
)
def test_a_wrong_command_makes_nothing(cli, arguments, code):
    assert cli("token", *arguments).exit_code == code
    assert not Token.objects.exists()


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer wrong", "Basic bWU6bWU=", "Bearer é"])
def test_without_a_good_token_there_is_401_even_when_signed_in(web, header):
    response = web.get("/api/v1/items", headers={"Authorization": header})
    assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer")


def test_a_users_token_dies_with_their_login(as_user):
    owner = as_user()
    owner.token.user.is_active = False
    owner.token.user.save()
    assert owner.get("/items").status_code == 401


def test_the_page_shows_a_new_token_once_and_revokes_it(web):
    page = web.post(reverse("tokens"), {"holder": "agent", "agent": "bot", "search": "on"})
    secret = re.search(r"signoff_[0-9a-f]{48}", page.text)[0]
    assert status(web, secret) == 200
    assert secret not in web.get(reverse("tokens")).text
    web.post(reverse("revoke-token", args=[Token.objects.get().pk]))
    assert status(web, secret) == 401


def test_a_member_manages_only_their_own_tokens(sign_in, api):
    member = sign_in("ana", Role.MEMBER)
    assert member.post(reverse("tokens"), {"holder": "agent", "agent": "bot"}).status_code == 403
    assert member.post(reverse("revoke-token", args=[api.token.pk])).status_code == 404
    page = member.post(reverse("tokens"), {"holder": "user"})
    assert [token.user.username for token in page.context["page"]] == ["ana"]


def test_each_token_has_its_own_limits_which_end_with_the_minute(as_agent, monkeypatch):
    monkeypatch.setenv("SIGNOFF_API_REQUESTS_PER_MINUTE", "3")
    monkeypatch.setenv("SIGNOFF_API_PROPOSALS_PER_MINUTE", "1")
    busy, calm, proposal = as_agent(), as_agent(), {"kind": "fact", "text": "Likes tea"}
    with time_machine.travel("2030-01-01T00:00:45Z", tick=False) as clock:
        assert [busy.post("/proposals", proposal).status_code for _ in range(2)] == [201, 429]
        assert busy.get("/profile").status_code == 200
        refused = busy.get("/profile")
        assert (refused.status_code, refused["Retry-After"]) == (429, "15")
        assert calm.get("/profile").status_code == 200
        clock.shift(15)
        assert busy.get("/profile").status_code == 200


def test_a_connection_that_is_torn_down_in_a_read_fails_no_request(monkeypatch):
    def torn_down(url):
        raise AttributeError("'NoneType' object has no attribute 'readline'")

    monkeypatch.setenv("SIGNOFF_REDIS_URL", "redis://unused")
    monkeypatch.setenv("SIGNOFF_API_REQUESTS_PER_MINUTE", "1")
    monkeypatch.setattr(limits, "_redis", torn_down)
    monkeypatch.setattr(limits, "_minute", limits._Minute(0))
    with time_machine.travel("2030-01-01T00:00:00Z", tick=False):
        limits.spend(conf.REQUESTS_PER_MINUTE, "token")
        with pytest.raises(limits.TooManyError):
            limits.spend(conf.REQUESTS_PER_MINUTE, "token")


def test_processes_share_a_limit_through_redis_and_keep_their_own_without_it(monkeypatch, tmp_path):
    need(which("redis-server"), "Redis is not installed")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    monkeypatch.setenv("SIGNOFF_REDIS_URL", f"redis://127.0.0.1:{port}")
    monkeypatch.setenv("SIGNOFF_API_REQUESTS_PER_MINUTE", "1")
    command = ["redis-server", "--port", str(port), "--bind", "127.0.0.1", "--save", ""]

    def spend_in_a_new_process():
        monkeypatch.setattr(limits, "_minute", limits._Minute(0))
        limits.spend(conf.REQUESTS_PER_MINUTE, "token")

    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as redis:
        try:
            eventually(lambda: b"Ready to accept" in redis.stdout.readline())
            with time_machine.travel("2030-01-01T00:00:00Z", tick=False):
                spend_in_a_new_process()
                with pytest.raises(limits.TooManyError):
                    spend_in_a_new_process()
        finally:
            redis.terminate()
    with time_machine.travel("2030-01-01T00:00:00Z", tick=False):
        spend_in_a_new_process()
        with pytest.raises(limits.TooManyError):
            limits.spend(conf.REQUESTS_PER_MINUTE, "token")
