from foundation.conf import Setting

BOOST = Setting(
    "PREFERENCE_BOOST", 1.2, "What a favoured scenario's score is multiplied by.", minimum=1
)
