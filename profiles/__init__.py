"""The kinds that are about a person: facts and preferences, and their tags."""

from foundation.moved import keep_old_paths

keep_old_paths(__name__)
