"""Keeps what agents know small: what goes unused becomes stale, and then is archived."""
