"""The defaults and choices that help shows, spelled out since their sources need Django loaded.

tests/signoff/test_start.py holds each to its source.
"""

from enum import StrEnum

ME = "me"
SEARCH_LIMIT = 5
HOSTS = ("claude-code", "codex", "cursor", "gemini-cli", "hermes", "openclaw", "opencode")
MEMORY_HOSTS = ("claude-code", "codex", "hermes", "openclaw")
TARGET_TYPES = (*HOSTS, "learnings", "markdown", "mempalace", "skills", "webhook")
ROLES = ("admin", "reviewer", "member", "auditor")
SWITCHES = (
    *("profile", "skills", "lessons", "scenarios", "reflection"),
    *("strict-playbooks", "pooling", "from-headless"),
)

DateOrder = StrEnum("DateOrder", ["day-first", "month-first"])
DecimalMark = StrEnum("DecimalMark", ["point", "comma"])
Event = StrEnum("Event", ["waiting", "sync", "dream", "demotion", "delivery"])
Miss = StrEnum("Miss", ["logic_error", "missing_data", "exogenous", "variance"])
Outcome = StrEnum("Outcome", ["success", "failure", "unknown"])
Queue = StrEnum("Queue", ["default", "extract", "llm"])
TokenScope = StrEnum("TokenScope", ["search", "study", "study-all"])
