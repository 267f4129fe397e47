from foundation.conf import Setting
from foundation.jobs.times import TimeOfDay

WAITING_AT = TimeOfDay(
    "NOTIFY_WAITING_AT", "09:00", "When the daily count of what waits is sent, or `off`."
)
QUIET_MINUTES = Setting(
    "NOTIFY_QUIET_MINUTES",
    30,
    "After a notification, more of its sort are added up for this long and sent as one.",
    maximum=10_080,
)
