from foundation.conf import Setting

STALE_DAYS = Setting("STALE_DAYS", 14, "Working days unused after which an item is stale.", 1)
ARCHIVE_DAYS = Setting("ARCHIVE_DAYS", 60, "Working days unused after which it is archived.", 1)
IDLE_MINUTES = Setting("CURATOR_IDLE_MINUTES", 5, "Quiet time that the hourly curator waits for.")
