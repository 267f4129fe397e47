from foundation.conf import Setting, retire

PACKET_TOKENS = Setting(
    "STUDY_PACKET_TOKENS",
    40_000,
    "Most tokens in one packet. A packet for a model with a smaller context is smaller.",
    minimum=3000,
)
CONVERSATIONS = Setting(
    "STUDY_CONVERSATIONS",
    2,
    "Conversations that a note needs, unless it was said as a lasting instruction.",
    minimum=1,
)
SEARCHED_TURNS = Setting(
    "STUDY_SEARCHED_TURNS",
    20_000,
    "Latest turns of a project in which a note's quotes, commands and names are looked for.",
    minimum=100,
)
REPEAT_SENTENCES = Setting(
    "REPEAT_SENTENCES", 5000, "Latest sentences of a project that are searched for repeats.", 100
)
REPEAT_CONVERSATIONS = Setting(
    "REPEAT_CONVERSATIONS", 2, "Conversations in which a request must recur to be listed.", 2
)

retire(
    "DISTIL_EVERY_TURNS",
    "DISTIL_KNOWN_BYTES",
    "DISTIL_MAX_ITEMS",
    "DISTIL_WINDOW_BYTES",
    "WRITER_EXISTING_SHOWN",
    "WRITER_NEAR_COPY",
    "WRITER_TRACE_BYTES",
)
