"""Further checks on what a small model writes about a person."""
