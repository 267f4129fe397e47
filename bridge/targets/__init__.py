"""Writing approved items to files, folders and webhooks, and taking them back."""
