from foundation.conf import Setting

WATCH_SECONDS = Setting(
    "WATCH_SECONDS", 60, "Seconds between looks at the history folders of connected agents.", 1
)
