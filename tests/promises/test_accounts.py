import re
from datetime import timedelta

import pytest
import time_machine
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from foundation.accounts import links, users
from foundation.people import directory
from foundation.tokens.models import Token
from tests.foundation.accounts.conftest import provider  # noqa: F401
from tests.promises.browsing import press

pytestmark = pytest.mark.django_db

OLD, NEW = "four plain words here", "five other words go here"


def with_password(user):
    user.set_password(OLD)
    user.save()
    return user


def log_in(name, password=OLD):
    client = Client()
    client.post("/sign-in/", {"username": name, "password": password})
    return client


def is_signed_in(client):
    return client.get("/settings/").status_code == 200


def test_inviting_again_ends_the_password_and_its_browsers_at_once(web):
    ana = with_password(users.create_user(name="ana", role="member"))
    browser = log_in("ana")
    assert is_signed_in(browser)
    page = web.post(f"/people/users/{ana.pk}/", {"invite": ""}).text
    assert not is_signed_in(browser) and not is_signed_in(log_in("ana"))
    browser.post(re.search(r"http://[^<]+\?invited", page)[0])
    assert is_signed_in(browser)


def test_an_admin_who_invites_herself_again_stays_signed_in(web):
    web.post(f"/people/users/{User.objects.get().pk}/", {"invite": ""})
    assert is_signed_in(web)


@pytest.mark.parametrize(("minutes", "works"), [(1, True), (90, False)])
def test_a_fresh_link_lets_the_owner_set_a_password_without_the_old(client, minutes, works):
    client.get(links.new_link(with_password(links.owner())))
    with time_machine.travel(timezone.now() + timedelta(minutes=minutes)):
        client.post("/settings/password/", {"new_password1": NEW, "new_password2": NEW})
    assert is_signed_in(log_in("me", NEW)) == works
    assert "old_password" in log_in("me", NEW if works else OLD).get("/settings/password/").text


def test_sign_in_minds_no_letter_case_and_neither_does_the_throttle():
    with_password(users.create_user(name="Ana@Example.com", role="member"))
    assert is_signed_in(log_in("ana@example.com"))
    for name in ("ana@example.com", "ANA@example.com", "aNa@example.com") * 2:
        log_in(name, "wrong")
    assert not is_signed_in(log_in("anA@example.com"))


def test_inviting_under_a_known_persons_name_warns_first(web, cli):
    directory.ensure_person("bob"), directory.ensure_person("cy")
    bob = {"name": "bob", "role": "member"}
    assert "holds data about a person named “bob”" in web.post("/people/users/", bob).text
    assert not User.objects.filter(username="bob").exists()
    assert "?invited" in web.post("/people/users/", {**bob, "same_person": "bob"}).text
    assert "a person named “cy”" in cli("user", "invite", "cy").stderr
    assert cli("user", "invite", "di").stderr == ""


@pytest.mark.parametrize("words", ["Make my token", "Make an agent"])
def test_reloading_the_new_token_makes_no_second_one(web, words):
    page = web.get("/settings/tokens/")
    shown = press(web, page, words, agent="helper")
    assert "made already" in press(web, page, words, agent="helper").text
    assert Token.objects.count() == 1
    press(web, shown, words, agent="helper")
    assert Token.objects.count() == 2


@pytest.mark.parametrize(
    ("userinfo", "admitted"),
    [
        ({}, True),
        ({"email_verified": "true"}, True),
        ({"email_verified": False}, False),
        ({"sub": "2"}, False),
        ({"email": "other@example.com"}, False),
    ],
    ids=str,
)
def test_single_sign_on_asks_the_userinfo_endpoint(client, provider, userinfo, admitted):  # noqa: F811
    users.create_user(name="ana@example.com", role="member")
    claims = {"sub": "1", "email": "ana@example.com"}
    provider.userinfo = {**claims, "email_verified": True, **userinfo}
    client.get(provider.consent(client.get("/sign-in/oidc/").url, claims))
    assert is_signed_in(client) == admitted
