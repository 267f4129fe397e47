"""The variables that Signoff needs where a host or a service manager starts it, not a shell."""

import os
from pathlib import Path

from conversations import host_folders
from foundation.conf import data_folder

#: Where models are kept, and where the hosts' own files are.
PLACES = ("HF_HOME", "HF_HUB_CACHE", "XDG_CACHE_HOME", *host_folders.VARIABLES)
#: How models are fetched and reached. A proxy's address can hold a password.
NETWORK = (
    *("HF_ENDPOINT", "HF_HUB_OFFLINE", "SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE"),
    *(
        spelled
        for name in ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
        for spelled in (name, name.lower())
    ),
)
#: These can hold passwords too, so they are never copied into a file for an agent's sake.
SECRET_SETTINGS = ("SIGNOFF_MASTER_KEY", "SIGNOFF_DATABASE_URL", "SIGNOFF_REDIS_URL")
PACKAGES = Path(__file__).parents[2]


def for_data() -> dict[str, str]:
    environment = {"SIGNOFF_HOME": str(data_folder())}
    if key_file := os.environ.get("SIGNOFF_MASTER_KEY_FILE"):
        environment["SIGNOFF_MASTER_KEY_FILE"] = str(Path(key_file).expanduser().absolute())
    return environment


def for_background() -> dict[str, str]:
    places = {name: value for name in ("HOME", *PLACES) if (value := os.environ.get(name))}
    return places | for_data() | {"PYTHONPATH": str(PACKAGES)}


def secrets_in_use() -> list[str]:
    return [name for name in SECRET_SETTINGS if os.environ.get(name)]
