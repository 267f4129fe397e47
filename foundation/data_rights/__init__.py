"""Exporting and erasing all that is stored about a person."""
