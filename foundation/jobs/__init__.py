"""Background work, kept as database rows that a person can see."""
