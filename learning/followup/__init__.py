"""Whether a rule ended the repeats that it came from."""
