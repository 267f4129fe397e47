from foundation.conf import Setting

REQUESTS_PER_MINUTE = Setting(
    "API_REQUESTS_PER_MINUTE", 12_000, "REST and MCP requests a minute, per token. 0: no limit."
)
PROPOSALS_PER_MINUTE = Setting(
    "API_PROPOSALS_PER_MINUTE",
    300,
    "Items a minute that a token may put in the inbox. 0: no limit.",
)
TOKEN = Setting(
    "TOKEN", "", "An agent's token, for `signoff mcp` to act as. Unset: it goes by its options."
)
