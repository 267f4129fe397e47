from foundation.conf import Setting

CHARS = Setting(
    "CONTEXT_CHARS",
    9000,
    "Most characters in the context block. Claude Code drops a block of over 10,000.",
    minimum=1000,
)
PROFILE_CHARS = Setting(
    "CONTEXT_PROFILE_CHARS", 2000, "Most characters of the block that the profile may take."
)
REQUEST_SHARE = Setting(
    "CONTEXT_REQUEST_SHARE",
    0.35,
    "The share of the block that is kept for what fits the request. Hard constraints may use it.",
    maximum=1,
)
SKILLS = Setting("CONTEXT_SKILLS", 3, "Most skills that are given for one request.")
LISTED_SKILLS = Setting("CONTEXT_LISTED_SKILLS", 20, "Most skills that are named with no request.")
LESSONS = Setting("CONTEXT_LESSONS", 5, "Most lessons in the block.")
METHODOLOGIES = Setting("CONTEXT_METHODOLOGIES", 5, "Most methodologies in the block.")
MATCH_SCORE = Setting(
    "CONTEXT_MATCH_SCORE", 0.5, "The score from which a skill or a lesson fits a request."
)
SAME_TOPIC = Setting(
    "CONTEXT_SAME_TOPIC", 0.25, "The score from which a request goes on with the last ones' topic."
)
CACHED_PEOPLE = Setting(
    "CONTEXT_CACHED_PEOPLE", 500, "People whose approved items each process keeps ready.", minimum=1
)
