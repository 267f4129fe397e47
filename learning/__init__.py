"""The engine: study, review, trust and follow-through. It knows no kind of item."""

from foundation.moved import keep_old_paths

keep_old_paths(__name__)
