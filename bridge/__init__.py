"""What leaves Signoff: the context block, the preference bridge, targets and connections."""

from foundation.moved import keep_old_paths

keep_old_paths(__name__)
