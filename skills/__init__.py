"""The kinds that are learned from work: skills and lessons."""

from foundation.moved import keep_old_paths

keep_old_paths(__name__)
