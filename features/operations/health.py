"""What ``doctor`` looks at. Nothing here repairs or migrates."""

import os
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum
from urllib.parse import urlsplit

from django.conf import settings
from django.db import DatabaseError, connection
from django.db.models import QuerySet
from django.db.models.functions import Length
from django.utils import timezone

from features.operations import backups, ledger, rotation
from foundation.address import URL
from foundation.audit import chain
from foundation.audit.models import Entry
from foundation.conf import DECLARED, data_folder
from foundation.encryption import conf as people
from foundation.encryption import keystores, master
from foundation.errors import SetupError, SignoffError
from foundation.jobs import presence, runner
from foundation.jobs.conf import REDIS_URL
from foundation.jobs.models import Job, JobState, Queue
from foundation.people.models import Receipt

LEAST_FREE_BYTES = 500 << 20
LONGEST_WAIT = timedelta(minutes=15)


class Level(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "failed"


class ConcernError(Exception):
    """Signoff works, but someone should know."""


@dataclass(frozen=True)
class Finding:
    check: str
    level: Level
    detail: str


# Says what it found, or raises ``ConcernError`` or a ``SignoffError`` that says what to do.
Check = Callable[[], str]


def examine(checks: dict[str, Check]) -> Iterator[Finding]:
    for name, check in checks.items():
        try:
            yield Finding(name, Level.OK, check())
        except ConcernError as error:
            yield Finding(name, Level.WARNING, str(error))
        except (SignoffError, DatabaseError, OSError) as error:
            yield Finding(name, Level.FAILED, " ".join(str(error).split()))


def unfinished_receipts() -> QuerySet[Receipt]:
    """A sealed value can't be matched, but an empty one has a length of its own."""
    empty = len(Receipt().sealed("outstanding", {}))
    return Receipt.objects.alias(size=Length("outstanding")).filter(size__gt=empty)


def environment() -> str:
    from difflib import get_close_matches

    for setting in DECLARED.values():
        setting()
    if settings.DEBUG:
        raise ConcernError("SIGNOFF_DEBUG is on, so error pages show decrypted text. Unset it.")
    for name in sorted(os.environ.keys() - DECLARED.keys()):
        if name.startswith("SIGNOFF_") and (close := get_close_matches(name, DECLARED, 1, 0.9)):
            raise ConcernError(f"{name} is not a setting. Did you mean {close[0]}?")
    url = urlsplit(URL())
    if url.scheme == "http" and url.hostname not in ("localhost", "127.0.0.1", "::1"):
        raise ConcernError("SIGNOFF_URL is not https, so passwords and tokens travel in the clear.")
    return "All are valid."


def disk() -> str:
    folder = next(path for path in (data_folder(), *data_folder().parents) if path.exists())
    if not os.access(folder, os.W_OK):
        raise SetupError(f"{folder} can't be written to. Check its owner, or set SIGNOFF_HOME.")
    free = shutil.disk_usage(folder).free
    if free < LEAST_FREE_BYTES:
        raise ConcernError(f"Only {free >> 20} MB are free in {folder}. Make room.")
    return f"{data_folder()}, with {free / (1 << 30):.1f} GB free."


def database() -> str:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("PRAGMA quick_check(1)")
            if (verdict := cursor.fetchone()[0]) != "ok":
                raise SetupError(f"The database is damaged ({verdict}). Restore a backup.")
    return f"{connection.display_name} {'.'.join(map(str, connection.get_database_version()))}."


def rotation_state() -> str:
    store = None if people.MASTER_KEY() else keystores.store()
    if (store and store.read(keystores.Slot.NEXT)) or rotation.people_not_under(master.current()):
        raise ConcernError("A rotation is unfinished. Run `signoff rotate-key` to finish it.")
    if isinstance(store, keystores.Files) and os.name == "posix" and store.path.stat().st_mode & 4:
        raise ConcernError(f"Every user can read the master key. Run `chmod 600 {store}`.")
    return "Every key is wrapped under the current master key."


def redis() -> str:
    if not REDIS_URL():
        return "Not used: the server runs the jobs."
    from redis import Redis, RedisError

    try:
        with Redis.from_url(REDIS_URL(), socket_connect_timeout=3, socket_timeout=3) as client:
            client.ping()
    except (RedisError, ValueError) as error:
        raise SetupError(
            f"Redis does not answer ({type(error).__name__}). Check SIGNOFF_REDIS_URL."
        ) from None
    return "It answers."


def runners() -> str:
    idle = sorted(set(Queue.values) - presence.attended_queues())
    if idle and REDIS_URL():
        raise SetupError(f"No worker runs these queues: {', '.join(idle)}. Run `signoff worker`.")
    return "No server is running, so commands run their own jobs." if idle else "On every queue."


def jobs() -> str:
    if failed := Job.objects.filter(state=JobState.FAILED).count():
        raise ConcernError(f"{failed} failed. The Jobs page gives each one's cause.")
    if late := runner.due().filter(run_after__lt=timezone.now() - LONGEST_WAIT).count():
        raise ConcernError(f"{late} have been due for over 15 minutes. Start a server or worker.")
    return "None has failed or is overdue."


def erasures() -> str:
    names, recorded = ledger.names(), ledger.recorded()
    for name in names:
        ledger.read(name)
    if names - recorded:
        raise ConcernError("The database was wound back. Its next start repeats later erasures.")
    if recorded - names:
        raise ConcernError(f"The ledger in {ledger.folder()} is behind. Check that it is writable.")
    if unfinished := list(unfinished_receipts().values_list("pk", flat=True)):
        raise ConcernError(f"Work is outstanding on these receipts: {', '.join(unfinished[:10])}.")
    return f"{len(names)} in the ledger, and nothing outstanding."


def audit() -> str:
    verdict = chain.verify()
    if verdict.problem:
        raise SetupError(verdict.problem)
    return f"The chain of {verdict.entries} entries is whole."


def backup() -> str:
    last = Entry.objects.filter(action=backups.BACKED_UP.name).order_by("-pk").first()
    if last is None:
        return "None was made by `signoff backup`."
    return f"The last was made on {timezone.localtime(last.at):%Y-%m-%d at %H:%M}."


def embedding_model() -> str:
    from features.search.conf import BY_MEANING
    from foundation.text.embeddings import MODEL, EmbeddingUnavailableError, embed

    if not BY_MEANING():
        return "Searching by meaning is switched off."
    try:
        embed(["a test"])
    except EmbeddingUnavailableError as error:
        raise ConcernError(str(error)) from None
    return f"{MODEL()} runs."


def llm() -> str:
    from learning.llm.configuration import current

    endpoint = current()
    return f"{endpoint.model} is configured." if endpoint else "None: the no-key extractors run."
