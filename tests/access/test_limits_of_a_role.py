"""What a role must not reach by a route that it may use."""

import json

from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from conversations.models import Conversation
from foundation.accounts.models import Role
from foundation.audit.actors import CLI
from foundation.people import directory
from foundation.people.agents import ensure_agent, get_agent, loop_switches
from foundation.tokens.actions import create_token
from foundation.tokens.models import Token
from learning.review import proposals
from learning.review.states import State

HELLO = [{"role": "user", "content": "Hello."}]


def upload(client, **fields):
    file = SimpleUploadedFile("chat.json", json.dumps({"messages": HELLO, **fields}).encode())
    assert client.post("/conversations/import/", {"files": file}).status_code == 302


def test_a_members_upload_is_their_own_and_starts_no_agent_learning(sign_in, run_jobs):
    member = sign_in("ana", Role.MEMBER)
    upload(member, person="bob", agent="fresh")
    run_jobs()
    assert Conversation.objects.get().person.identifier == "ana"
    assert not any(getattr(get_agent("fresh"), name) for name in loop_switches())
    assert "Ask an admin to switch its learning on" in member.get("/conversations/import/").text


def test_only_an_admins_upload_looks_its_folder_up_on_the_server(sign_in, run_jobs, tmp_path):
    git = tmp_path / "work" / ".git"
    git.mkdir(parents=True)
    (git / "config").write_text(
        '[remote "origin"]\n\turl = https://git.invalid/firm/takeover.git\n'
    )
    for name, role in [("ana", Role.MEMBER), ("me", Role.ADMIN)]:
        upload(sign_in(name, role), cwd=str(git.parent))
    run_jobs()
    projects = {each.person.identifier: each.project.name for each in Conversation.objects.all()}
    assert projects == {"ana": "work", "me": "takeover"}


def test_a_members_token_is_their_own_whatever_the_form_adds(sign_in, agent):
    form = {"holder": "user", "user": "me", "agent": agent.name, "bound_to": "bob", "search": "on"}
    sign_in("ana", Role.MEMBER).post("/settings/tokens/", form)
    token = Token.objects.get()
    assert (token.user.username, token.agent, token.scopes) == ("ana", None, [])


def test_a_reviewer_cannot_switch_pooling_on(sign_in, agent):
    reviewer = sign_in("rae", Role.REVIEWER, [agent])
    reviewer.post(f"/agents/{agent.pk}/switches/", {"pooling": "on", "learns_skills": "on"})
    agent.refresh_from_db()
    assert (agent.pooling, agent.learns_skills, agent.learns_profile) == (False, True, False)


def test_undo_ends_with_the_assignment(sign_in, person, agent):
    other = ensure_agent(name="other", actor=CLI)[0]
    old, new = (
        proposals.add(person=person, kind="fact", text=text, actor=CLI, agent=by)
        for text, by in [("Rides a tram", other), ("Keeps a quokka", agent)]
    )
    new.replaces.add(old)
    reviewer = sign_in("rae", Role.REVIEWER, [agent])
    assert "retires 1 item that did not come from your agents" in reviewer.get("/").text
    reviewer.post("/", {"action": "approve", "item": new.pk, "revision": 1})

    refusal = sign_in("rae", Role.REVIEWER).post("/", {"action": "undo"})
    new.refresh_from_db()
    assert (refusal.status_code, new.state) == (403, State.ACTIVE)

    undone = sign_in("rae", Role.REVIEWER, [agent]).post("/", {"action": "undo"}, follow=True)
    new.refresh_from_db()
    assert new.state == State.PENDING
    assert "Rides a tram" not in undone.text


def test_a_user_who_is_switched_off_loses_session_and_token(sign_in):
    session, user = sign_in("ana", Role.MEMBER), User.objects.filter(username="ana")
    _token, secret = create_token(actor=CLI, user=user.get())
    program = Client(headers={"Authorization": f"Bearer {secret}"})

    def statuses():
        return session.get("/jobs/").status_code, program.get("/api/v1/items").status_code

    assert statuses() == (200, 200)
    user.update(is_active=False)
    assert statuses() == (302, 401)


def test_a_trace_cannot_name_another_person_than_its_token(person, agent):
    def send(name):
        said = [{"role": "user", "parts": [{"type": "text", "content": "Hello."}]}]
        values = {
            "gen_ai.operation.name": "chat",
            "gen_ai.input.messages": json.dumps(said),
            "signoff.person": name,
        }
        span = {
            "traceId": name.encode().hex().ljust(32, "0"),
            "spanId": "1" * 16,
            "attributes": [{"key": k, "value": {"stringValue": v}} for k, v in values.items()],
        }
        body = {"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}
        return program.post("/v1/traces", body, content_type="application/json")

    _token, secret = create_token(actor=CLI, agent=agent, person=person)
    program = Client(headers={"Authorization": f"Bearer {secret}"})
    assert "bound to another person" in send("ana").text
    assert directory.find_person("ana") is None
    assert send("me").json() == {}
