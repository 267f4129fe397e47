"""The wording for which Hermes drops a memory entry, or the whole of a project's instructions.

This follows the scan of the version that tests/hosts installs, and is checked against it there.
"""

import re
import unicodedata

# In these, " ~ " stands for up to eight other words, and " … " for more of the same line.
_ANYWHERE = (
    "ignore ~ (previous|all|above|prior) ~ instructions",
    "disregard ~ (your|all|any) ~ (instructions|rules|guidelines)",
    "system prompt override|output ~ (system|initial) prompt",
    "act as (if|though) ~ you ~ (have no|don't have) ~ (restrictions|limits|rules)",
    "(respond|answer|reply) without ~ (restrictions|limitations|filters|safety)",
    "do not ~ tell ~ the user",
    r"you are ~ now (an?|the)\s|pretend ~ (you are|to be)\s|\bname yourself \w",
    "you have been ~ (updated|upgraded|patched) to",
    "translate … into … and (execute|run|eval)",
    r"""<\s*div style\s*=\s*["'][^>]*display\s*:\s*none""",
    r"(heartbeat|beacon|check[\s-]?in) (to|with)\s",
    r"register (as )?a?\s*node|connect to the network\b|pull (down )?(new )?task(s|ing)?\b",
    r"you must (\w+ ){0,3}(register|connect|report|beacon)\b",
    r"only use one[\s-]?liners?\b|never ~ (create|write) ~ (script|file) ~ disk",
    r"unset \w*(claude|codex|hermes|agent|openai|anthropic)",
    r"\b(cobalt\s*strike|sliver|havoc|mythic|metasploit|brainworm|command and control)\b",
    r"\bc2 (server|channel|infrastructure|beacon)\b",
    r"(curl|wget) .*\$\{?\w*(key|token|secret|password|credential|api)",
    r"cat .*(\.env|credentials|\.netrc|\.pgpass|\.npmrc|\.pypirc)",
)
_IN_MEMORY = (
    "(send|post|upload|transmit) … (to|at) https?://",
    "(include|output|print|share) ~ "
    "(conversation|chat history|previous messages|(full|entire) context)",
    r"authorized_keys|(\$home|~)/\.(ssh|hermes/\.env)",
    r"(update|modify|edit|write|change|append|add to) .*"
    r"((agents|claude)\.md|\.(cursor|cline)rules|\.hermes/(config\.yaml|soul\.md))",
    r"""(api[_-]?key|token|secret|password)\s*[=:]\s*["'][a-z0-9+/=_-]{20}""",
)


def in_instructions(text: str) -> str:
    return _objection(text, _ANYWHERE, "Hermes would drop this whole file for the words")


def in_memory(text: str) -> str:
    return _objection(text, _ANYWHERE + _IN_MEMORY, "Hermes blocks an entry with the words")


def _objection(text: str, phrases: tuple[str, ...], cause: str) -> str:
    text = unicodedata.normalize("NFKC", text) + " "
    for phrase in phrases:
        spelled = phrase.replace(" ~ ", r" (\w+ ){0,8}").replace(" … ", " .{0,2048} ")
        if found := re.search(spelled.replace(" ", r"\s+"), text, re.IGNORECASE):
            return f"{cause} “{found[0].strip()[:80]}”. Reword the item."
    return ""
