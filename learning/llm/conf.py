from foundation.conf import Setting

LOCAL_CONTEXT = 8_192
STRONG_CONTEXT = 128_000
SMALLEST_CONTEXT = 2_048

URL = Setting(
    "LLM_URL", "", "Base URL of an OpenAI-compatible endpoint or of Anthropic's API. Unset: no LLM."
)
COMMAND = Setting(
    "LLM_COMMAND",
    "",
    "In place of a URL: claude-code, codex, or a command that prints the answer to a prompt.",
)
MODEL = Setting("LLM_MODEL", "", "The model's name at that endpoint, or in Claude Code or Codex.")
KEY = Setting("LLM_KEY", "", "The endpoint's API key. A local server usually needs none.")
API = Setting(
    "LLM_API",
    "",
    "The API that the endpoint speaks, openai, anthropic or ollama. Unset: told from the URL.",
)
CONTEXT = Setting(
    "LLM_CONTEXT",
    0,
    "Tokens that the model takes at once, with its reply. 0: 8,192 if it is local, else 128,000.",
)
STRICT = Setting("LLM_STRICT", False, "Check a small model's notes strictly.")
DAILY_TOKENS = Setting(
    "LLM_DAILY_TOKENS", 500_000, "Tokens that may be spent in a day, in and out together."
)
TIMEOUT = Setting("LLM_TIMEOUT", 600.0, "Seconds that one request may take.", minimum=0.05)
QUICK_TIMEOUT = Setting(
    "LLM_QUICK_TIMEOUT", 8.0, "Seconds for a request that someone is waiting on.", minimum=0.05
)
ATTEMPTS = Setting(
    "LLM_ATTEMPTS", 3, "Requests made for one answer before its job waits.", minimum=1, maximum=10
)
BACKOFF = Setting("LLM_BACKOFF", 1.0, "Seconds before the second request; doubled each time.")
LONGEST_WAIT = Setting(
    "LLM_LONGEST_WAIT", 20.0, "A Retry-After longer than this many seconds is left to the job."
)
REST = Setting("LLM_REST", 30.0, "Seconds for which an endpoint that is down is left alone.")
PATIENCE_HOURS = Setting(
    "LLM_PATIENCE_HOURS", 2.0, "Hours after which a job whose request keeps timing out fails."
)
QUIET_MINUTES = Setting(
    "LLM_QUIET_MINUTES", 10.0, "Minutes without a new turn after which a conversation has ended."
)
THINKING_TOKENS = Setting(
    "LLM_THINKING_TOKENS",
    0,
    "Tokens added to each reply's allowance for reasoning. 0: a local model is told not to reason.",
)
PROMPTS = Setting(
    "LLM_PROMPTS", "", "Folder of prompts that replace Signoff's own. Unset: SIGNOFF_HOME/prompts."
)
LARGE_IMPORT = Setting(
    "LLM_LARGE_IMPORT", 50_000, "Estimated tokens above which an import asks before using the LLM."
)
