"""A person's own page, opened by a short-lived signed link and with no account."""
