"""Connecting an agent host: its settings, its hooks, and watching its history."""
