"""Using pages as a browser does: a form is sent with the fields that its page gave it."""

import json
from html.parser import HTMLParser

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from foundation.accounts.users import create_user
from foundation.audit.actors import CLI
from learning.review.listing import items_json
from learning.review.models import Item


class Forms(HTMLParser):
    """Each button that sends a form: its words, its attributes, and what it would send where."""

    def __init__(self, page):
        super().__init__()
        self.buttons, self._form, self._button = [], None, None
        self.feed(page.text)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        if tag == "form":
            self._form = {"action": attrs.get("action"), "fields": {}}
        elif tag == "input" and self._form and attrs.get("type") == "hidden":
            self._form["fields"][attrs["name"]] = attrs.get("value", "")
        elif tag == "button" and self._form and "disabled" not in attrs:
            self._button = {"words": "", "attrs": attrs, "form": self._form}
            self.buttons.append(self._button)

    def handle_data(self, data):
        if self._button:
            self._button["words"] += data

    def handle_endtag(self, tag):
        self._button = None if tag == "button" else self._button
        self._form = None if tag == "form" else self._form


def button(page, words):
    """Of those that begin so, the one with the fewest words."""
    found = (one for one in Forms(page).buttons if one["words"].strip().startswith(words))
    return min(found, key=lambda one: len(one["words"]), default=None)


def press(client, page, words, **typed):
    found = button(page, words)
    assert found, f"The page has no button “{words}”."
    attrs, form = found["attrs"], found["form"]
    own = {attrs["name"]: attrs.get("value", "")} if "name" in attrs else {}
    url = form["action"] or page.request["PATH_INFO"]
    return client.post(url, {**form["fields"], **own, **typed}, follow=True)


def browser_of(name, role="member"):
    client = Client()
    client.force_login(
        create_user(name=name, role=role), "django.contrib.auth.backends.ModelBackend"
    )
    return client


def line(person, text, **fields):
    messages = [{"role": "user", "content": text}]
    return json.dumps({"id": text, "person": person, "messages": messages, **fields}) + "\n"


def upload(client, *lines):
    file = SimpleUploadedFile("team.jsonl", "".join(lines).encode())
    return client.post("/conversations/import/", {"files": file})


def now(item):
    return Item.objects.get(pk=item.pk)


def decide(action, item, **more):
    return action(item=now(item), revision=now(item).head.number, actor=CLI, **more)


def served():
    return sorted(item.approved.text for item in Item.objects.served())


def listed_texts():
    return sorted(shape["text"] for shape in items_json(Item.objects.all()))
