from foundation.conf import Setting
from foundation.jobs.times import TimeOfDay

DIGEST_AT = TimeOfDay("DREAM_DIGEST_AT", "23:00", "When the day's digest is written, or `off`.")
CONSOLIDATE_AT = TimeOfDay(
    "DREAM_CONSOLIDATE_AT", "02:00", "When items are consolidated, or `off`."
)
SIMILARITY = Setting("DREAM_SIMILARITY", 0.7, "Cosine from which items are related.", maximum=1)
BATCH = Setting("DREAM_BATCH", 200, "Items that are embedded and compared at a time.", 1)
GENERAL_PROJECTS = Setting(
    "DREAM_GENERAL_PROJECTS", 2, "Projects in which a claim holds before it is proposed for all.", 2
)
NOISE_DAYS = Setting(
    "DREAM_NOISE_DAYS", 14, "Age at which a passing remark or a weak proposal is called noise.", 1
)
NOISE_CONFIDENCE = Setting(
    "DREAM_NOISE_CONFIDENCE", 0.6, "A proposal seen once, with less confidence, is weak.", maximum=1
)
CATCH_UP_DAYS = Setting(
    "DREAM_CATCH_UP_DAYS", 7, "Most days for which digests are written after a long sleep.", 1, 365
)
KEEP_DAYS = Setting("DREAM_KEEP_DAYS", 90, "Days for which dream reports are kept.", 1, 36_500)
