from foundation.conf import Setting

CHECK_SECONDS = Setting(
    "TARGET_CHECK_SECONDS", 60, "Seconds between looks for hand edits in delivered files.", 5
)
TIMEOUT = Setting("TARGET_TIMEOUT", 10.0, "Seconds that a webhook may take to answer.", 0.1)
MEMPALACE_COMMAND = Setting(
    "MEMPALACE_COMMAND", "mempalace-mcp", "The program that serves a MemPalace palace over MCP."
)
MEMPALACE_TIMEOUT = Setting(
    "MEMPALACE_TIMEOUT", 60.0, "Seconds that MemPalace may take to answer one call.", 0.1
)
PURPOSE_SIMILARITY = Setting(
    "TARGET_PURPOSE_SIMILARITY",
    0.3,
    "How close in meaning an item must be to an extra document's purpose, to be written there.",
    maximum=1,
)
