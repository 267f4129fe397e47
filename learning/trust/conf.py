from foundation.conf import Setting

GATE_OUTCOMES = Setting(
    "TRUST_GATE_OUTCOMES", 10, "Outcomes that an item needs before it can pass the gate.", minimum=1
)
GATE_BOUND = Setting(
    "TRUST_GATE_BOUND", 0.55, "Wilson lower bound on the success rate that passes.", maximum=1
)
GATE_Z = Setting("TRUST_GATE_Z", 1.96, "Width of the Wilson interval, in standard deviations.")
DEMOTION_DEFICIT = Setting(
    "TRUST_DEMOTION_DEFICIT",
    10,
    "By how many failures must outnumber successes, over any stretch ending now, to quarantine.",
    minimum=1,
)
QUIET_MINUTES = Setting(
    "TRUST_QUIET_MINUTES", 30, "Silence after which a live conversation's task counts as over."
)
