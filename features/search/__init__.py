"""Searching a person's conversations, through an index that is sealed like them."""
