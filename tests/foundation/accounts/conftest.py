"""An OpenID Connect provider on loopback: discovery, a signing key, and the code flow with PKCE."""

import base64
import hashlib
import json
import secrets
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from joserfc import jwt
from joserfc.jwk import ECKey


class Provider(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Endpoints)
        self.issuer = f"http://127.0.0.1:{self.server_port}"
        self.key = ECKey.generate_key("P-256", {"kid": "1"})
        self.grants = {}
        self.userinfo = None

    def consent(self, authorization_url, claims, key=None):
        """The person agrees at the provider. Gives the address that they are sent back to."""
        asked, code = dict(parse_qsl(urlsplit(authorization_url).query)), secrets.token_hex()
        now = int(time.time())
        standard = {"iss": self.issuer, "aud": asked["client_id"], "nonce": asked["nonce"]}
        claims = {**standard, "iat": now, "exp": now + 600, **claims}
        token = jwt.encode({"alg": "ES256", "kid": "1"}, claims, key or self.key)
        self.grants[code] = (asked["code_challenge"], token)
        return f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"


class Endpoints(BaseHTTPRequestHandler):
    def do_GET(self):
        issuer = self.server.issuer
        discovery = {
            "issuer": issuer,
            "authorization_endpoint": f"{issuer}/authorize",
            "token_endpoint": f"{issuer}/token",
            "jwks_uri": f"{issuer}/keys",
            "id_token_signing_alg_values_supported": ["ES256"],
        }
        if self.server.userinfo:
            discovery["userinfo_endpoint"] = f"{issuer}/userinfo"
        if self.path == "/userinfo":
            allowed = self.headers["Authorization"] == "Bearer a"
            self.answer(*((200, self.server.userinfo) if allowed else (401, {})))
            return
        keys = {"keys": [self.server.key.as_dict(private=False)]}
        self.answer(200, keys if self.path == "/keys" else discovery)

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        challenge, token = self.server.grants.pop(form["code"], ("", ""))
        proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest())
        if proof.decode().rstrip("=") != challenge:
            self.answer(400, {"error": "invalid_grant"})
        elif self.headers["Authorization"] != "Basic " + base64.b64encode(b"id:secret").decode():
            self.answer(401, {"error": "invalid_client"})
        else:
            self.answer(200, {"access_token": "a", "token_type": "Bearer", "id_token": token})

    def answer(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


@pytest.fixture
def provider(monkeypatch):
    with Provider() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        settings = {"ISSUER": server.issuer, "CLIENT_ID": "id", "CLIENT_SECRET": "secret"}
        for name, value in settings.items():
            monkeypatch.setenv(f"SIGNOFF_OIDC_{name}", value)
        yield server
        server.shutdown()
