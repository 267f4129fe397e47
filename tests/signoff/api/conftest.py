import pytest
from django.contrib.auth.models import User
from django.test import Client

from foundation.accounts.models import Account, Role
from foundation.audit.actors import CLI
from foundation.tokens.actions import create_token


class Api:
    """A client with a token. Like any program, it has no session and no CSRF cookie."""

    def __init__(self, token, secret):
        self.token, self.secret = token, secret
        self.client = Client(
            enforce_csrf_checks=True, headers={"Authorization": f"Bearer {secret}"}
        )

    def get(self, path, **query):
        return self.client.get(f"/api/v1{path}", query)

    def post(self, path, body):
        return self.client.post(f"/api/v1{path}", body, content_type="application/json")

    def delete(self, path):
        return self.client.delete(f"/api/v1{path}")


@pytest.fixture
def as_agent(agent):
    return lambda agent=agent, **options: Api(*create_token(actor=CLI, agent=agent, **options))


@pytest.fixture
def as_user(db):
    def as_user(name="me", role=Role.ADMIN, agents=(), **options):
        user = User.objects.create(username=name)
        Account.objects.create(user=user, role=role).agents.set(agents)
        return Api(*create_token(actor=CLI, user=user, **options))

    return as_user


@pytest.fixture
def api(as_agent):
    return as_agent()
