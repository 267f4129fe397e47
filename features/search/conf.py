from foundation.conf import Setting

BY_MEANING = Setting(
    "SEARCH_BY_MEANING", True, "Embed conversations, to find them by meaning as well as by words."
)
LEAST_SIMILARITY = Setting(
    "SEARCH_LEAST_SIMILARITY",
    0.25,
    "Cosine from which a conversation is a result though it holds no word of the query.",
    maximum=1,
)
COMMAND_SECONDS = Setting(
    "SEARCH_COMMAND_SECONDS",
    15.0,
    "Longest that a command embeds conversations. The server or `signoff reindex` does the rest.",
)
CACHED_PEOPLE = Setting(
    "SEARCH_CACHED_PEOPLE", 256, "People whose search index each process keeps in memory.", 1
)
CACHE_MB = Setting(
    "SEARCH_CACHE_MB", 256, "Memory for each process's indexes. The last one used is always kept."
)
TOPICS = Setting("SEARCH_TOPICS", 6, "Topics that are kept for each conversation.")
LLM_SUMMARIES = Setting(
    "SEARCH_LLM_SUMMARIES",
    True,
    "With an LLM set, let it summarize conversations of the last week.",
)
RETENTION_DAYS = Setting(
    "RETENTION_DAYS",
    0,
    "Delete a conversation this many days after its last turn. 0 keeps all.",
    maximum=36_500,
)
