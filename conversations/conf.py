from foundation.conf import Setting

TOOL_TEXT_CHARS = Setting(
    "TOOL_TEXT_CHARS",
    4000,
    "Characters kept of a tool's output or of one argument: its head and its tail.",
    200,
)
