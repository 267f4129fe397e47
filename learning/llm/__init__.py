"""Asking a model, over HTTP or through a command, within a daily budget."""
