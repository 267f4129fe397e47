"""Reading agents' existing memory files, and comparing them with what was said."""
