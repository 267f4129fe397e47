"""Reading conversations from files and traces, and storing each message once."""
