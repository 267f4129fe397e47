"""What an agent's tool calls did: their steps, errors and purposes."""
