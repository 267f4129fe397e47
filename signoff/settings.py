"""Django's settings, made from the ``SIGNOFF_*`` variables. docs/settings.md lists those."""

import os
import sys
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import dj_database_url
import django_stubs_ext
import tzlocal
from django.utils.functional import lazy

from foundation.accounts import conf as accounts
from foundation.address import URL
from foundation.conf import data_folder
from foundation.errors import SetupError
from foundation.ids import new_id
from signoff import conf

django_stubs_ext.monkeypatch()

# Signoff's matrices are small, and numpy's other threads would spin for longer than they work.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# In a wheel the assets are inside this package; in a checkout they are beside it.
_PACKAGE = Path(__file__).parent
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent


def _database() -> dict[str, Any]:
    if not (url := conf.DATABASE_URL()):
        try:
            data_folder().mkdir(parents=True, exist_ok=True, mode=0o700)
        except OSError as error:
            raise SetupError(
                f"The data folder {data_folder()} can't be made: {error.strerror}. "
                "Set SIGNOFF_HOME to a folder that you can write to."
            ) from None
        pragmas = "journal_mode=WAL", "synchronous=FULL", "secure_delete=ON"
        return {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": data_folder() / "signoff.sqlite3",
            "CONN_MAX_AGE": None,
            "OPTIONS": {
                "transaction_mode": "IMMEDIATE",
                "timeout": 60,
                "init_command": "".join(f"PRAGMA {pragma};" for pragma in pragmas),
            },
        }
    if not url.startswith(("postgres://", "postgresql://")):
        raise SetupError("SIGNOFF_DATABASE_URL must begin with postgres://. Unset it for SQLite.")
    try:
        database: dict[str, Any] = dict(dj_database_url.parse(url, conn_health_checks=True))
    except ValueError:
        raise SetupError(
            "SIGNOFF_DATABASE_URL is not a URL. Percent-encode any punctuation in its password."
        ) from None
    pool = {"min_size": 1, "max_size": conf.DATABASE_POOL(), "timeout": 10}
    # By this name, `restore` tells whether any other process of Signoff's is connected.
    options = {"application_name": f"signoff {new_id()}", "pool": pool}
    return {**database, "OPTIONS": {**database.get("OPTIONS", {}), **options}}


def _time_zone() -> str:
    try:
        return ZoneInfo(conf.TIME_ZONE() or tzlocal.get_localzone_name() or "UTC").key
    except (ZoneInfoNotFoundError, ValueError):
        if not conf.TIME_ZONE():
            return "UTC"
        raise SetupError(
            f"SIGNOFF_TIME_ZONE is {conf.TIME_ZONE()!r}. Use a name such as Europe/Lisbon."
        ) from None


def _logs_json() -> bool:
    chosen = conf.LOG_FORMAT().lower()
    if chosen not in ("", "json", "text"):
        raise SetupError(f"SIGNOFF_LOG_FORMAT is {chosen!r}. Set it to json or text, or unset it.")
    return chosen == "json" if chosen else not sys.stderr.isatty()


def _secret_key() -> str:
    """Derived, so that every process agrees and there is one secret to look after."""
    from foundation.encryption.keys import installation_key

    return "".join(installation_key().digest("django", half) for half in "12")


DEBUG = conf.DEBUG()
SECRET_KEY = lazy(_secret_key, str)()
DATABASES = {"default": _database()}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
ROOT_URLCONF = "signoff.urls"

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.humanize",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_htmx",
    "template_partials",
    # From the lowest floor up, which is the order in which listeners are called.
    "foundation.audit",
    "foundation.people",
    "foundation.jobs",
    "foundation.data_rights",
    "foundation.accounts",
    "foundation.web",
    "foundation.tokens",
    "foundation.notify",
    "conversations",
    "conversations.traces",
    "learning.llm",
    "learning.review",
    "learning.study",
    "learning.trust",
    "learning.followup",
    "profiles.preferences",
    "profiles.facts",
    "profiles.tags",
    "scenarios",
    "skills.library",
    "skills.lessons",
    "features.search",
    "features.dream",
    "features.curator",
    "features.memory_audit",
    "features.insights",
    "features.operations",
    "features.dashboard",
    "features.portal",
    "bridge.targets",
    "bridge.preferences",
    "bridge.context",
    "bridge.agents",
    "bridge.own_memories",
    "bridge.connect",
    "bridge.guards",
    "bridge.operations",
    "signoff.demo",
]

MIDDLEWARE = [
    "features.operations.metrics.timed",
    "django.middleware.security.SecurityMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "foundation.web.middleware.PageMiddleware",
    "axes.middleware.AxesMiddleware",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.templatetags.i18n",
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
                "template_partials.templatetags.partials",
                "foundation.web.templatetags.signoff",
                "features.dashboard.tags",
            ],
            "context_processors": [
                "django.contrib.messages.context_processors.messages",
                "django.template.context_processors.request",
                "features.dashboard.navigation.context",
            ],
        },
    }
]
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]

USE_TZ = True
TIME_ZONE = _time_zone()
LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LOCALE_PATHS = [_ASSETS / "locale"]

LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "inbox"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator", "OPTIONS": options}
    for name, options in [("MinimumLength", {"min_length": 12}), ("CommonPassword", {})]
]
# By name, since behind a proxy everyone has one address. A sign-in link still works meanwhile.
AXES_LOCKOUT_PARAMETERS = ["username"]
SILENCED_SYSTEM_CHECKS = ["axes.W006"]
AXES_FAILURE_LIMIT = accounts.LOGIN_FAILURES()
AXES_COOLOFF_TIME = timedelta(minutes=accounts.LOGIN_PAUSE_MINUTES())
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = AXES_ENABLE_ADMIN = False
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"
# Messages quote decrypted text, so they must not reach the sessions table.
MESSAGE_STORAGE = "django.contrib.messages.storage.cookie.CookieStorage"
# Cookies ignore ports, and other programs on localhost use Django's default names.
SESSION_COOKIE_NAME = "signoff_session"
CSRF_COOKIE_NAME = "signoff_csrf"
SESSION_COOKIE_AGE = 30 * 24 * 3600
DATA_UPLOAD_MAX_MEMORY_SIZE = 64 << 20
DATA_UPLOAD_MAX_NUMBER_FILES = 5000

_url = urlsplit(URL())
ALLOWED_HOSTS = [
    "localhost",
    "127.0.0.1",
    "[::1]",
    *filter(None, [_url.hostname, *map(str.strip, conf.ALLOWED_HOSTS().split(","))]),
]
CSRF_TRUSTED_ORIGINS = [f"{_url.scheme}://{_url.netloc}"] if _url.netloc else []
if _url.scheme == "https":
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = [r"^(healthz|readyz|metrics)$"]
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "base-uri": ["'none'"],
        "object-src": ["'none'"],
        "frame-ancestors": ["'none'"],
    }
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"impersonal": {"()": "signoff.logs.Formatter", "as_json": _logs_json()}},
    "handlers": {
        "stderr": {
            "class": "logging.StreamHandler",
            "stream": sys.stderr,
            "formatter": "impersonal",
        }
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    # These would otherwise keep handlers of their own, which print paths and exceptions' messages.
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "axes": {"level": "ERROR"},
        "uvicorn": {"handlers": [], "propagate": True},
        "uvicorn.error": {"handlers": [], "propagate": True},
        "uvicorn.access": {"handlers": [], "propagate": False},
        "signoff.requests": {"level": "INFO" if conf.LOG_REQUESTS() else "WARNING"},
    },
}
