"""What a step of an agent's work is for, as far as a tool's name tells."""

import re
from enum import StrEnum


class Role(StrEnum):
    LOOK = "look"  # reads files, plans, or moves about
    SEARCH = "search"  # looks through files or an index
    EDIT = "edit"  # changes files
    DELEGATE = "delegate"  # hands the work to another agent or to a person
    ROUTINE = "routine"  # everyday version control
    STOCK = "stock"  # a toolchain's own command, the same in every project
    LOOKUP = "lookup"  # asks a system of this project or business for something
    ACTION = "action"  # anything else: a project's own tasks, scripts and tools


_HARNESS_TOOLS = (
    (
        Role.DELEGATE,
        r"task|(?:\w+_)?(?:sub)?agents?|send_input|delegate\w*|sessions_spawn|hand_?off\w*"
        r"|transfer_to_\w+|escalate_to_\w+",
    ),
    (
        Role.SEARCH,
        r"grep\w*|glob|find|lsp|find_by_name|(?:code|codebase|file|semantic|symbol)_(?:search|index)"
        r"|search_(?:files?|code|codebase|dir|file_content|symbols?)|find_(?:files?|symbol\w*)",
    ),
    (
        Role.EDIT,
        r"(?:multi_|notebook_)?edit|write|replace|(?:apply_)?(?:patch|diff)|str_replace\w*"
        r"|(?:edit|write|write_to|create|delete|move|replace_in)_file|insert",
    ),
    (
        Role.LOOK,
        r"read|view|ls|cat|(?:read|view|open|list)_(?:many_)?(?:files?|dir\w*|image|\w*terminal)"
        r"|notebook_read|todo\w*|write_todos|task_(?:create|update|list|get|output|stop|tracker)"
        r"|\w*_plan(?:_mode)?|think\w*|sequential_?thinking|calculat(?:e|or)|ask_user\w*|finish"
        r"|request_user_input|final_answer|attempt_completion|submit|mark_task_complete|tool_search"
        r"|(?:activate_|load_|use_)?skills?(?:_view|_list)?|slash_command|write_stdin|bash_output"
        r"|kill_(?:shell|bash)|process|monitor|wait|sleep|(?:save_)?memory|bio|web_?fetch|browser"
        r"|(?:google_)?web_?search(?:_call)?|python|execute_ipython_cell|bash|shell|exec_command"
        r"|(?:list|read)_mcp_resource\w*",
    ),
)
_LOOKUP = re.compile(
    r"browse|check|describe|fetch|find|get|inspect|list|load|look|lookup|query|read|retrieve|search"
    r"|show|view"
)


def words_of(name: str) -> list[str]:
    """``mcp__crm__getUser`` gives ``get user``: a server's prefix says nothing about the step."""
    bare = re.sub(r"\.(?:sh|py|js|mjs|ts|rb|ps1)\b", "", name.rpartition("__")[2])
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", bare).lower())


def role_of_tool(name: str) -> Role:
    words = words_of(name)
    for role, pattern in _HARNESS_TOOLS:
        if re.fullmatch(pattern, "_".join(words)):
            return role
    return Role.LOOKUP if any(map(_LOOKUP.fullmatch, words[:1] + words[-1:])) else Role.ACTION
