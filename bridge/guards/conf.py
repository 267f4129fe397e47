from foundation.conf import Setting

OVERRIDES = Setting(
    "GUARD_OVERRIDES", 3, "Overrides in a row after which a guard returns to the inbox.", 1
)
