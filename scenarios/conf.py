from foundation.conf import Setting

BACKTEST_MAX_MB = Setting("BACKTEST_MAX_MB", 20, "Largest file of past cases, in MB.", minimum=1)

MIN_REQUESTS = Setting("SCENARIO_MIN_REQUESTS", 5, "Like requests that make a proposal.", minimum=2)
MIN_CONVERSATIONS = Setting(
    "SCENARIO_MIN_CONVERSATIONS", 3, "Conversations that those requests must span.", minimum=1
)
CLUSTER_FLOOR = Setting(
    "SCENARIO_CLUSTER_FLOOR", 0.33, "Similarity below which requests never cluster.", maximum=1
)
CLUSTER_CONTRAST = Setting(
    "SCENARIO_CLUSTER_CONTRAST",
    0.55,
    "How far two groups of requests must stand out from their neighbours to be joined. "
    "Higher gives more and narrower scenarios.",
    maximum=1,
)
CLUSTER_COHESION = Setting(
    "SCENARIO_CLUSTER_COHESION", 0.4, "Mean similarity that a proposal's requests need.", maximum=1
)
CLUSTER_REMAINDER = Setting(
    "SCENARIO_CLUSTER_REMAINDER",
    0.2,
    "Similarity that a proposal's requests must keep without their shared words. Below it, "
    "they only share a topic.",
    maximum=1,
)
MATCH_SCORE = Setting("SCENARIO_MATCH_SCORE", 0.54, "Score at which a request matches a scenario.")
MATCH_MARGIN = Setting(
    "SCENARIO_MATCH_MARGIN",
    0.95,
    "Share of the best score at which a second scenario matches the same words too.",
    maximum=1,
)
MAX_PENDING = Setting(
    "SCENARIO_MAX_PENDING", 200, "Discovered scenarios that may wait at once, for one person."
)
LLM_FALLBACK = Setting(
    "SCENARIO_LLM_FALLBACK", False, "Ask the LLM about a request that matches no scenario."
)
CACHED_PEOPLE = Setting(
    "SCENARIO_CACHED_PEOPLE", 200, "People whose scenarios a process keeps ready to match.", 1
)
RULE_RELEVANCE = Setting(
    "METHODOLOGY_RELEVANCE", 0.3, "Score at which a methodology is relevant to a request."
)
CHECK_AFTER_DAYS = Setting(
    "DECISION_CHECK_DAYS", 7.0, "Days after which a decision is due, unless it names a time."
)
