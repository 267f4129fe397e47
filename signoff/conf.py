from foundation.conf import Setting

DATABASE_URL = Setting(
    "DATABASE_URL", "", "`postgres://USER:PASSWORD@HOST/NAME`. Unset: SQLite in the data folder."
)
DATABASE_POOL = Setting("DATABASE_POOL", 10, "PostgreSQL connections that one process may hold.", 4)
ALLOWED_HOSTS = Setting("ALLOWED_HOSTS", "", "Further host names to answer to, comma-separated.")
TIME_ZONE = Setting("TIME_ZONE", "", "For pages and schedules. Unset: this computer's.")
DEBUG = Setting("DEBUG", False, "Django's debug pages. They show decrypted text.")
LOG_FORMAT = Setting("LOG_FORMAT", "", "`json` or `text`. Unset: text on a terminal, else JSON.")
LOG_REQUESTS = Setting("LOG_REQUESTS", False, "Log each request's route, status and duration.")
HOOK_DEBUG = Setting("HOOK_DEBUG", "", "Set it to have a hook that fails say why on stderr.")
