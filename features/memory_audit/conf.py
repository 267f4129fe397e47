from foundation.conf import Setting

MAX_FILE_MB = Setting(
    "MEMORY_MAX_FILE_MB", 64, "Largest memory export or upload to audit, in MB.", minimum=1
)
MAX_TEXT_KB = Setting(
    "MEMORY_MAX_TEXT_KB", 2048, "Largest instruction file or skill to audit, in KB.", minimum=1
)
MAX_ENTRIES = Setting(
    "MEMORY_MAX_ENTRIES", 5000, "Most entries taken from one memory file or palace.", minimum=1
)
