from foundation.conf import Setting

FACT_LIMIT = Setting(
    "FACT_LIMIT", 100, "Most active facts about one person that may reach one agent.", minimum=1
)
