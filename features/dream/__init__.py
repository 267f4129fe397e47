"""The nightly pass: a digest of the day, and proposals to merge or drop items."""
