"""Notifications by mail and chat. They hold counts and a link, never content."""
