"""The master key, each person's key, and the model fields that are sealed under them."""
