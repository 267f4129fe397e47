"""Text handling that needs no database."""
