"""Scenarios and their classifier, methodologies, backtests and reflection."""

from foundation.moved import keep_old_paths

keep_old_paths(__name__)
