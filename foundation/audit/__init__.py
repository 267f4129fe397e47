"""Who did what, and when. It holds ids and counts, never content, so it survives erasure."""
