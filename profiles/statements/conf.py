from foundation.conf import Setting

LIKELY_THRESHOLD = Setting(
    "STATEMENT_LIKELY_THRESHOLD",
    0.2,
    "Classifier score needed by a sentence that is worded as a taste, habit or rule.",
    maximum=1,
)
POSSIBLE_THRESHOLD = Setting(
    "STATEMENT_POSSIBLE_THRESHOLD",
    0.4,
    "Classifier score needed by any other sentence in the first person.",
    maximum=1,
)
WORKING_MARGIN = Setting(
    "STATEMENT_WORKING_MARGIN",
    0.4,
    "Added to both thresholds in a conversation where the agent uses tools, since people there "
    "talk about the task and seldom about themselves.",
    maximum=1,
)
