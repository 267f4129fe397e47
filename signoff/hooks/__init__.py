"""What the hook calls on. Only ``background`` may import Django, or anything else installed."""
