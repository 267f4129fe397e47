from foundation.conf import data_folder
from signoff.settings import *  # noqa: F403
from signoff.settings import DATABASES

# The tables are made from the models, as a first start makes them.
DATABASES["default"]["TEST"] = {"MIGRATE": False}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, since threads can't race on a database in memory.
    DATABASES["default"]["TEST"]["NAME"] = str(data_folder() / "test.sqlite3")
    DATABASES["default"]["OPTIONS"]["init_command"] += "PRAGMA synchronous=OFF;"
else:
    DATABASES["default"]["OPTIONS"]["pool"]["max_size"] = 30

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
