from foundation.conf import Setting

MIN_SUPPORT = Setting(
    "DISTIL_MIN_SUPPORT",
    0.5,
    "With strict checks, a model's wording is kept if it and the quote share more than this.",
    maximum=1,
)
VETO_BELOW = Setting(
    "DISTIL_VETO_BELOW",
    0.2,
    "With strict checks, a note is dropped if the classifier rates its sentence below this.",
    maximum=1,
)
