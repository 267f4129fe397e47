"""The inbox, and the pages of items and kinds."""
