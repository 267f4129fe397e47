"""Making one request as one caller, noting what it changed, and taking that back."""

import asyncio
import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from string import Template
from types import SimpleNamespace
from unittest.mock import patch

import httpx2
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, connections, transaction
from django.test import Client

from foundation.encryption import caches

_SIGN_IN = "/sign-in/?next="
_WRITE = re.compile(r'\s*(?:INSERT(?: OR \w+)? INTO|UPDATE|DELETE FROM) "(\w+)"')


@dataclass(frozen=True)
class Upload:
    name: str
    text: str


@dataclass(frozen=True)
class Answer:
    status: int
    text: str
    is_html: bool
    location: str
    changed: set[str]

    @property
    def refused(self):
        return self.status in (401, 403, 404) or self.location.startswith(_SIGN_IN)


class Trier:
    def __init__(self, world):
        self.world, self.client, self.sessions = world, Client(), {}
        for name, user in world.users.items():
            client = Client()
            client.force_login(user, "django.contrib.auth.backends.ModelBackend")
            self.sessions[name] = client.session.session_key
        self.stamps = self._stamps()
        self.files = {path: Path(path).read_bytes() for path in self.stamps}

    def filled(self, value):
        if isinstance(value, dict):
            return {name: self.filled(each) for name, each in value.items()}
        if isinstance(value, list):
            return [self.filled(each) for each in value]
        if isinstance(value, Upload):
            return SimpleUploadedFile(value.name, value.text.encode())
        return Template(value).substitute(self.world.ids) if isinstance(value, str) else value

    def attempt(self, case, caller, *, by_token):
        changed, credential = set(), self._credential(caller, by_token)

        def note_writes(execute, sql, params, many, context):
            result = execute(sql, params, many, context)
            write, is_look = _WRITE.match(sql), "person.viewed" in (params or ())
            if write and not is_look and (sql.startswith("INSERT") or context["cursor"].rowcount):
                changed.add(write[1])
            return result

        with transaction.atomic():
            with connection.execute_wrapper(note_writes):
                if case.tool:
                    status, headers, text = self._call_tool(case, credential)
                else:
                    status, headers, text = self._request(case, credential)
            transaction.set_rollback(True)
        changed -= {"django_session"}
        if changed:
            for person_id in caches.cached_people():
                caches.drop(person_id)
        # Only a request that gets as far as a view can have touched a file.
        if status not in (401, 405) and not headers.get("Location", "").startswith(_SIGN_IN):
            changed |= self._restore_files()
        is_html = headers.get("Content-Type", "").startswith("text/html")
        return Answer(status, text, is_html, headers.get("Location", ""), changed)

    def _credential(self, caller, by_token):
        if caller in self.sessions and not by_token:
            return {"Cookie": f"{settings.SESSION_COOKIE_NAME}={self.sessions[caller]}"}
        token = self.world.tokens.get(caller)
        return {"Authorization": f"Bearer {token}"} if token else {}

    def _request(self, case, credential):
        self.client.cookies.clear()
        send = getattr(self.client, case.method.lower())
        as_json = {"content_type": "application/json"} if case.takes_token and case.body else {}
        body = self.filled(case.body) or None
        response = send(self.filled(case.url), body, headers=credential, **as_json)
        # A redirect's notice travels in a cookie.
        notices = [str(each) for each in getattr(response.wsgi_request, "_messages", ())]
        return (
            response.status_code,
            response.headers,
            response.text + " ".join(notices).replace("<", "&lt;"),
        )

    def _call_tool(self, case, credential):
        """Through the real ``/mcp``, whose threads are lent this transaction's connection."""
        from signoff.asgi import application

        params = {"name": case.tool, "arguments": self.filled(case.body)}
        body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        headers = {"Accept": "application/json", **credential}

        async def post():
            async with httpx2.AsyncClient(transport=httpx2.ASGITransport(application)) as client:
                return await client.post("http://testserver/mcp", json=body, headers=headers)

        lent = connections["default"]
        lent.inc_thread_sharing()
        try:
            with (
                patch.object(connections, "_connections", SimpleNamespace(default=lent)),
                patch.object(lent, "close_if_unusable_or_obsolete"),
            ):
                response = asyncio.run(post())
        finally:
            lent.dec_thread_sharing()
        return _status_of_tool(response), response.headers, response.text

    def _stamps(self):
        found = os.walk(self.world.home)
        paths = (f"{folder}/{name}" for folder, _folders, names in found for name in names)
        return {path: os.lstat(path).st_mtime_ns for path in paths}

    def _restore_files(self):
        touched = {path for path, _stamp in self._stamps().items() ^ self.stamps.items()}
        for path in touched:
            if path in self.files:
                Path(path).parent.mkdir(parents=True, exist_ok=True)
                Path(path).write_bytes(self.files[path])
            else:
                Path(path).unlink()
        if touched:
            self.stamps = self._stamps()
        return touched


def _status_of_tool(response):
    """A tool's error has no status, so its words say whether it was a refusal."""
    if response.status_code != 200 or not json.loads(response.text)["result"].get("isError"):
        return response.status_code
    words = "bound to another person|no such item|no decision|needs the \\S+ scope"
    refusal = re.search(words, response.text, re.I)
    return 403 if refusal else 422
