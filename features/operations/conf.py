from foundation.conf import Setting

LEDGER = Setting(
    "LEDGER",
    "",
    "Folder for the ledger of erasures, which `restore` replays. Unset: `erasures` in the data "
    "folder.",
)
METRICS_TOKEN = Setting(
    "METRICS_TOKEN", "", "The bearer token that opens `/metrics`. Unset: there is no such page."
)
