import base64
import os

ID_LENGTH = 16


def new_id() -> str:
    """An opaque id of 80 random bits. Sealing binds a value to its row before the row is saved."""
    return base64.b32encode(os.urandom(10)).decode().lower()
