"""People, the agents that they talk to, and their projects."""
