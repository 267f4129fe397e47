"""Bearer tokens for the REST API and MCP, and what the holder of one may reach."""
