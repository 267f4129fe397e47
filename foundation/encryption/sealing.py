"""AES-256-GCM and HMAC under keys derived from one secret. A thin layer over ``cryptography``."""

import hmac
import os
import struct

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from foundation.errors import SignoffError

VERSION = b"\x01"
NONCE_BYTES = 12
SECRET_BYTES = 32


class UnsealError(SignoffError):
    http_status = 500

    def __init__(self) -> None:
        super().__init__(
            "A stored value does not open: it was changed, or moved from another row. "
            "Restore the database from a backup."
        )


class Key:
    def __init__(self, secret: bytes) -> None:
        self._cipher = AESGCM(_derive(secret, b"seal"))
        self._mac_key = _derive(secret, b"lookup")

    def seal(self, plain: bytes, *place: str) -> bytes:
        """Encrypt a value that opens only when the same ``place`` is named."""
        nonce = os.urandom(NONCE_BYTES)
        return VERSION + nonce + self._cipher.encrypt(nonce, plain, VERSION + _pack(place))

    def open(self, sealed: bytes, *place: str) -> bytes:
        version, nonce, body = sealed[:1], sealed[1 : 1 + NONCE_BYTES], sealed[1 + NONCE_BYTES :]
        try:
            return self._cipher.decrypt(nonce, body, version + _pack(place))
        except (InvalidTag, ValueError):
            raise UnsealError from None

    def digest(self, *parts: str) -> str:
        """A keyed hash, for equality look-ups. Lead with a word that says what is hashed."""
        return hmac.digest(self._mac_key, _pack(parts), "sha256")[:16].hex()


def new_secret() -> bytes:
    return os.urandom(SECRET_BYTES)


def _derive(secret: bytes, purpose: bytes) -> bytes:
    return HKDF(SHA256(), length=32, salt=None, info=b"signoff " + purpose).derive(secret)


def _pack(parts: tuple[str, ...]) -> bytes:
    encoded = [part.encode(errors="surrogatepass") for part in parts]
    return b"".join([struct.pack(">I", len(part)) + part for part in encoded])
