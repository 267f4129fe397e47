"""Where the dashboard is, for links that are made outside a request."""

from pathlib import Path

from foundation.conf import Setting, data_folder

URL = Setting(
    "URL", "", "The address that people open, such as `https://signoff.example`. Unset: loopback."
)
DEFAULT_PORT = 8765


def address_file() -> Path:
    """Holds the running server's address. The hook reads it too."""
    return data_folder() / "server.url"


def base_url() -> str:
    if URL():
        return URL().rstrip("/")
    try:
        return address_file().read_text("utf-8").strip()
    except OSError:
        return f"http://127.0.0.1:{DEFAULT_PORT}"
