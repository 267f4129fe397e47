from datetime import timedelta

import pytest
import time_machine
from django.test import Client
from django.utils import timezone

from foundation.accounts import links
from foundation.encryption import keys

pytestmark = pytest.mark.django_db


def test_a_link_signs_in_once(client):
    link = links.new_link(links.owner())
    assert client.get("/").url.startswith("/sign-in/")
    client.get(link)
    assert client.get("/").status_code == 200
    assert Client().get(link).status_code == 403


def test_a_link_expires(client):
    link = links.new_link(links.owner())
    with time_machine.travel(timezone.now() + timedelta(hours=2)):
        assert client.get(link).status_code == 403


def test_the_owner_has_no_password():
    assert not links.owner().has_usable_password()


def test_healthz_needs_no_login_and_no_database(client, django_assert_num_queries):
    keys.installation_key()  # As start-up does.
    with django_assert_num_queries(0):
        assert client.get("/healthz").status_code == 200
