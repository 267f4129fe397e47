"""Separate what a person typed from what a program put in the same "user" message.

The markers are those of every known harness, whatever the file's format: an API log or a trace
of Claude Code holds the same reminders as Claude Code's own transcript.
"""

import re
from collections.abc import Iterable

from conversations.transcript import Origin

Piece = tuple[Origin, str]

_TAGS = {
    Origin.HARNESS: """
        system-reminder system_reminder local-command-caveat local-command-stdout
        local-command-stderr command-name command-message command-contents bash-input bash-stdout
        bash-stderr task-notification teammate-message user-prompt-submit-hook session-start-hook
        agent-message cross-session-message fork-boilerplate
        ide_opened_file ide_diagnostics system_instruction environment_context environment_details
        user_instructions turn_aborted subagent_notification skill recommended_plugins goal_context
        user_shell_command user_action hook_prompt hook_context session_context state_snapshot
        active_memory_plugin relevant-memories memory-context untrusted_tool_result tool_response
        scheduled-task agent pr_description
    """,
    Origin.PASTED: """
        ide_selection pasted_content pasted_text attachment attached_files file file_content
        document documents uploaded_files
    """,
    Origin.TYPED: "command-args user-memory-input user_query",
}
_ORIGIN_OF_TAG = {tag: origin for origin, tags in _TAGS.items() for tag in tags.split()}
_OPENING_TAG = re.compile(rf"<({'|'.join(_ORIGIN_OF_TAG)})(?:\s[^<>]{{0,1000}})?>")
# Nobody types into a message that delivers one of these, so the words around it are framing.
_NOTICE = re.compile(
    r"(?:(?:\[[^\]\n]{1,200}\]|Another Claude session [^\n]{1,200}:)\s*)?"
    r"<(task-notification|teammate-message|agent-message|cross-session-message|scheduled-task"
    r"|subagent_notification|fork-boilerplate)(?:\s[^<>]{0,1000})?>"
)
# A report on a hook is named after its event: "SessionStart:startup hook success: ...".
_HOOK_REPORT = re.compile(
    r"(?:[A-Z][a-z]+){1,4}(?::\S{1,100})? "
    r"(?:hook (?:feedback|success|blocking error|additional context|stopped continuation)"
    r"|operation blocked by hook):"
)
_PLAN_FEEDBACK = "\nUser feedback on this plan: "
_IMAGE_TAG = re.compile(r"</?image(?: [^<>]{0,500})?>")

_SUMMARIES = (
    "This session is being continued from a previous conversation",
    "Another language model started to solve this problem",
    "The conversation history before this point was compacted",
    "[CONTEXT COMPACTION",
    "[CONTEXT SUMMARY",
)
_HARNESS_MESSAGES = (
    "Caveat: The messages below were generated",
    "Base directory for this skill:",
    "Implement the following plan:\n",
    "PLEASE IMPLEMENT THIS PLAN:\n",
    "Operation stopped by hook:",
    "[SYSTEM NOTIFICATION",
    "# AGENTS.md instructions",
    "System: Please continue.",
    "Read HEARTBEAT.md if it exists",
    "[OpenClaw heartbeat poll]",
    "[cron:",
    "[Cron delivery:",
    "[Subagent Context]",
    "[Subagent Task]",
    "[System Message]",
    "[Inter-session message]",
    "[SYSTEM:",
    "[System:",
    "[IMPORTANT: The user has invoked",
    "[IMPORTANT: You are running as a scheduled cron job",
    "[IMPORTANT: Background process",
    "A new session was started via /new or /reset",
    "Pre-compaction memory flush",
    "A scheduled reminder has been triggered",
    "An async command you ran earlier has completed",
    "I've uploaded a python code repository in the directory",
    "[PRIOR CONTEXT",
    "[Your active task list was preserved",
    "You've reached the maximum number of tool-calling iterations",
    "We're currently solving the following issue within our repository",
)
_INTERRUPTION = re.compile(r"\[Request interrupted by user[^\]\n]{0,40}\]")
_STOP_SIGNAL = re.compile(r"###(?:STOP|TRANSFER|OUT-OF-SCOPE)###\s*$")
_EDITOR_REQUEST = re.compile(r"^## My request(?: for Codex)?:[ \t\r]*$", re.MULTILINE)
_APPENDED = (
    ("--- Content from referenced files ---", Origin.PASTED),
    ("\n[CONTEXT COMPACTION", Origin.SUMMARY),
)
_FILE_FROM_TOOL = re.compile(r"This is file [\w-]+:")


def split(texts: Iterable[str], *, human: bool = True) -> list[Piece]:
    """The pieces of one message's text blocks, of which at most one is typed.

    With ``human`` false, the message is known to come from a program or another agent.
    """
    pieces: list[Piece] = []
    typed: list[str] = []
    position = 0
    for text in texts:
        for origin, part in _pieces(text.strip()):
            if not part.strip():
                continue
            if origin is not Origin.TYPED:
                pieces.append((origin, part))
                continue
            position = position if typed else len(pieces)
            typed.append(part.strip())
    if typed:
        pieces.insert(position, (Origin.TYPED if human else Origin.HARNESS, "\n\n".join(typed)))
    return pieces


def typed_in(pieces: Iterable[Piece]) -> str:
    return next((text for origin, text in pieces if origin is Origin.TYPED), "")


def is_summary(text: str) -> bool:
    return text.lstrip().startswith(_SUMMARIES)


def _pieces(text: str) -> list[Piece]:
    if whole := _whole(text):
        plan, mark, feedback = text.rpartition(_PLAN_FEEDBACK)
        if mark and whole is Origin.HARNESS:
            return [(whole, plan), (Origin.TYPED, feedback)]
        return [(whole, text)]
    if _IMAGE_TAG.fullmatch(text):
        return []
    before: list[Piece] = []
    after: list[Piece] = []
    if found := _INTERRUPTION.match(text):
        before, text = [(Origin.HARNESS, found[0])], text[found.end() :]
    elif text.startswith("# ") and (found := _EDITOR_REQUEST.search(text)):
        before, text = [(Origin.PASTED, text[: found.start()])], text[found.end() :]
    for mark, origin in _APPENDED:
        if (start := text.find(mark)) >= 0:
            after, text = [(origin, text[start:]), *after], text[:start]
    if "###" in text and (found := _STOP_SIGNAL.search(text)):
        after, text = [(Origin.HARNESS, found[0]), *after], text[: found.start()]
    if "<" not in text:
        return [*before, (Origin.TYPED, text), *after]
    tagged = [
        ((_whole(part.lstrip()) or origin) if origin is Origin.TYPED else origin, part)
        for origin, part in _by_tags(text)
    ]
    return [*before, *tagged, *after]


def _whole(text: str) -> Origin | None:
    if text.startswith(_SUMMARIES):
        return Origin.SUMMARY
    if text.startswith(_HARNESS_MESSAGES) or _FILE_FROM_TOOL.fullmatch(text):
        return Origin.HARNESS
    notice = _NOTICE.match(text)
    if (notice and f"</{notice[1]}>" in text) or _HOOK_REPORT.match(text):
        return Origin.HARNESS
    return None


def _by_tags(text: str) -> list[Piece]:
    pieces: list[Piece] = []
    unclosed: set[str] = set()
    done = 0
    for opening in _OPENING_TAG.finditer(text):
        tag, start = opening[1], opening.start()
        # A tag in backticks is one that the person is talking about.
        if start < done or tag in unclosed or text[start - 1 : start] == "`":
            continue
        origin = _ORIGIN_OF_TAG[tag]
        close = text.find(f"</{tag}>", opening.end())
        if close < 0:
            if start == 0 and origin is Origin.HARNESS and text[opening.end() :][:1] != " ":
                return [(origin, text)]
            unclosed.add(tag)
            continue
        between, done = text[done:start], close + len(tag) + 3
        if between.strip():
            pieces.append((Origin.TYPED, between))
        if origin is Origin.TYPED:
            pieces.append((origin, text[opening.end() : close]))
        elif pieces and pieces[-1][0] is origin and len(pieces[-1][1]) < 10_000:
            pieces[-1] = (origin, f"{pieces[-1][1]}\n{text[start:done]}")
        else:
            pieces.append((origin, text[start:done]))
    return [*pieces, (Origin.TYPED, text[done:])]
