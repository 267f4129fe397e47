from foundation.conf import Setting

MASTER_KEY = Setting(
    "MASTER_KEY", "", "The master key: 32 or more random characters. Unset: read from a file."
)
MASTER_KEY_FILE = Setting(
    "MASTER_KEY_FILE", "", "The master key's file. Unset: `master.key` in the data folder."
)
OLD_MASTER_KEY = Setting(
    "OLD_MASTER_KEY", "", "The master key before this one: for `rotate-key`, or for an old backup."
)
CACHED_KEYS = Setting("CACHED_KEYS", 4096, "People whose keys a process keeps in memory.", 1)
