import re
from datetime import timedelta

import pytest
import time_machine
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone
from joserfc.jwk import ECKey

from foundation.accounts import users
from foundation.accounts.models import Role

pytestmark = pytest.mark.django_db

PASSWORD = "four plain words here"


def is_signed_in(client):
    return client.get("/settings/").status_code == 200


def log_in(password):
    client = Client()
    return client, client.post("/sign-in/", {"username": "ana", "password": password})


@pytest.fixture
def ana(web, agent):
    page = web.post(
        "/people/users/", {"name": "ana", "role": "reviewer", "agents": [agent.pk]}
    ).text
    link, invited = re.search(r"http://[^<]+\?invited", page)[0], Client()
    invited.get(link)
    assert not is_signed_in(invited)
    invited.post(link)
    invited.post("/settings/password/", {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert Client().post(link).status_code == 403
    return User.objects.get(username="ana")


def test_an_invited_user_signs_in_until_they_are_switched_off(ana, agent, web):
    client, _response = log_in(PASSWORD)
    assert is_signed_in(client)
    assert (ana.account.role, list(ana.account.agents.all())) == ("reviewer", [agent])
    web.post(f"/people/users/{ana.pk}/", {"role": "reviewer"})
    assert not is_signed_in(client)


def test_guessing_is_throttled_for_a_while(ana):
    for _ in range(5):
        log_in("wrong")
    client, response = log_in(PASSWORD)
    assert (response.status_code, is_signed_in(client)) == (429, False)
    with time_machine.travel(timezone.now() + timedelta(minutes=16)):
        assert is_signed_in(log_in(PASSWORD)[0])


def test_the_only_admin_stays_one(cli):
    cli("link")
    assert "only admin" in cli("user", "set", "me", "--role", "member").stderr
    cli("user", "invite", "ana", "--role", "admin")
    assert cli.json("user", "set", "me", "--role", "member")["role"] == "member"


@pytest.fixture
def sign_on(provider):
    users.create_user(name="ana@example.com", role=Role.AUDITOR)

    def sign_on(key=None, **claims):
        client = Client()
        claims = {"sub": "1", "email": "ana@example.com", "email_verified": True, **claims}
        client.get(provider.consent(client.get("/sign-in/oidc/").url, claims, key))
        return is_signed_in(client)

    return sign_on


def test_single_sign_on_admits_the_invited_by_their_verified_address(sign_on, monkeypatch):
    assert not sign_on(email_verified=False)
    assert not sign_on(sub="2", email="bo@example.com")
    assert sign_on()
    assert sign_on(email="renamed@example.com")
    monkeypatch.setenv("SIGNOFF_OIDC_OPEN", "true")
    assert not sign_on(sub="3")
    assert sign_on(sub="2", email="bo@example.com")
    assert User.objects.get(username="bo@example.com").account.role == "member"


@pytest.mark.parametrize(
    "wrong",
    [{"aud": "x"}, {"iss": "x"}, {"nonce": "x"}, {"exp": 1}, {"key": ECKey.generate_key("P-256")}],
    ids=lambda wrong: next(iter(wrong)),
)
def test_a_token_that_is_not_for_this_sign_in_is_refused(sign_on, wrong):
    assert not sign_on(**wrong)
