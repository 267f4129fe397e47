"""Finding secrets and harmful instructions in text."""
