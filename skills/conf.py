from foundation.conf import Setting

SCORE_BASE = Setting("SKILL_SCORE_BASE", 50, "Score that a task starts from.", maximum=100)
SCORE_AFTER_ERROR = Setting(
    "SKILL_SCORE_AFTER_ERROR", 20, "Score that a task with an unrecovered error starts from."
)
MIN_TYPED_TURNS = Setting("SKILL_MIN_TYPED_TURNS", 2, "Typed turns that a candidate task needs.")
MIN_CALLS = Setting("SKILL_MIN_CALLS", 3, "Tool calls that make a well-scored task a candidate.")
MIN_NEW_TOOLS = Setting(
    "SKILL_MIN_NEW_TOOLS", 2, "Tools in a new combination that make a well-scored task a candidate."
)
MIN_SCORE = Setting("SKILL_MIN_SCORE", 75, "Score from which a task is well scored.", maximum=100)
HIGH_SCORE = Setting(
    "SKILL_HIGH_SCORE", 90, "Score that makes a task a candidate by itself.", maximum=100
)
MIN_CONVERSATIONS = Setting(
    "SKILL_MIN_CONVERSATIONS",
    3,
    "Conversations of one project in which a procedure must succeed, unless it was asked for.",
    minimum=1,
)
MINED_CONVERSATIONS = Setting(
    "SKILL_MINED_CONVERSATIONS",
    2000,
    "Latest conversations of a project that are mined.",
    minimum=1,
)
MAX_GAP = Setting("SKILL_MAX_GAP", 3, "Other steps that may lie between two steps of a procedure.")
MAX_STEPS = Setting("SKILL_MAX_STEPS", 25, "Steps in a synthesized skill.", minimum=2, maximum=100)
MAX_BYTES = Setting("SKILL_MAX_BYTES", 16 * 1024, "Size of a synthesized SKILL.md.", minimum=1024)
MAX_DESCRIPTION = Setting(
    "SKILL_MAX_DESCRIPTION",
    256,
    "Characters in a synthesized skill's description.",
    minimum=64,
    maximum=1024,
)
MAX_SKILLS = Setting("SKILL_LIMIT", 50, "Pending and active synthesized skills per person.")

MIN_RECOVERIES = Setting(
    "LESSON_MIN_RECOVERIES", 2, "Recoveries from the same error that make a lesson.", minimum=1
)
MIN_TOOL_SUCCESSES = Setting(
    "LESSON_MIN_TOOL_SUCCESSES", 3, "Successes that make a tool the one to prefer.", minimum=1
)
MIN_USES = Setting("LESSON_MIN_USES", 3, "Uses that make an approach guidance.", minimum=1)
MIN_SUCCESS_RATE = Setting(
    "LESSON_MIN_SUCCESS_RATE", 0.7, "Share of successes that an approach must exceed.", maximum=1
)
MIN_PEOPLE = Setting(
    "LESSON_MIN_PEOPLE", 3, "People whose signals make a lesson for all of an agent's people.", 2
)
CLAIM_DAYS = Setting(
    "LESSON_CLAIM_DAYS",
    90,
    "Days after which a claim that something does not work expires, unless it is seen again.",
    minimum=1,
)
REVIEW_TYPED_TURNS = Setting(
    "SIGNAL_REVIEW_TYPED_TURNS", 10, "New typed turns after which signals are reviewed.", minimum=1
)
REVIEW_CALLS = Setting(
    "SIGNAL_REVIEW_CALLS", 50, "New tool calls after which signals are reviewed.", minimum=1
)
REVIEW_MINUTES = Setting(
    "SIGNAL_REVIEW_MINUTES", 15, "Minutes between reviews of the signals that wait.", minimum=1
)
MAX_UNREVIEWED = Setting(
    "SIGNAL_LIMIT", 500, "Unreviewed signals per person and agent that force a review.", minimum=1
)
MAX_PATTERNS = Setting(
    "PATTERN_LIMIT", 100, "Live patterns per person and agent; the weakest is archived.", minimum=1
)
REVISE_AFTER_FAILURES = Setting(
    "SKILL_REVISE_AFTER_FAILURES", 2, "Failed uses in a row that propose a revision.", minimum=1
)
UNUSED_CONVERSATIONS = Setting(
    "SKILL_UNUSED_CONVERSATIONS",
    10,
    "Conversations in its scope after which a skill that no agent picked up is flagged.",
    minimum=1,
)
