from foundation.conf import Setting

TODAY_SIZE = Setting("TODAY_SIZE", 20, "Proposals shown under Today; the rest wait under Later.", 1)
SNOOZE_DAYS = Setting("SNOOZE_DAYS", 7, "Days for which a snoozed item leaves the inbox.", 1)
MINING_DELAY = Setting(
    "MINING_DELAY_SECONDS",
    20.0,
    "Quiet time after a new turn before a person's conversations are mined together.",
)
POOL_PEOPLE = Setting(
    "POOL_PEOPLE", 3, "People whose evidence an item needs to be served to all.", 2
)
