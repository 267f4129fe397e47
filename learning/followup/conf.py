from foundation.conf import Setting

NOT_STICKING_CONVERSATIONS = Setting(
    "NOT_STICKING_CONVERSATIONS",
    2,
    "Conversations in which a served rule must come up again to return to the inbox.",
    minimum=1,
)
