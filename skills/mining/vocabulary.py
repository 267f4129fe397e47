"""Where release 0.1.0 kept ``learning.calls.vocabulary``."""

from learning.calls.vocabulary import *  # noqa: F403
