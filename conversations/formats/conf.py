"""Limits on what is read. Each is far above any real history, and stops a hostile file early."""

from foundation.conf import Setting
from foundation.translation import in_english as _

MEGABYTE = 1024 * 1024

MAX_FILE_MB = Setting(
    "IMPORT_MAX_FILE_MB", 32_768, "Largest file to import, in MB, once unpacked.", minimum=1
)
MAX_RECORD_MB = Setting(
    "IMPORT_MAX_RECORD_MB",
    256,
    "Largest single JSON record (a line of a log, a conversation of an export), in MB.",
    minimum=1,
)
MAX_MESSAGE_MB = Setting(
    "IMPORT_MAX_MESSAGE_MB",
    2,
    "Longest text of one message or tool result that is kept whole, in MB. The rest is left out.",
    minimum=1,
)
MAX_NESTING = Setting(
    "IMPORT_MAX_NESTING", 200, "Deepest nesting of a JSON record.", minimum=16, maximum=400
)
MAX_EXPANSION = Setting(
    "IMPORT_MAX_EXPANSION",
    500,
    "How many times its packed size a compressed file may unpack to.",
    minimum=1,
)
MAX_ARCHIVE_FILES = Setting(
    "IMPORT_MAX_ARCHIVE_FILES", 200_000, "Most files in one zip archive.", minimum=1
)


def too_long() -> str:
    return _(
        "A message is longer than %(count)s MB, so only part of it was kept. To keep more of "
        "such messages, raise %(setting)s."
    ) % {"count": MAX_MESSAGE_MB(), "setting": MAX_MESSAGE_MB.variable}
