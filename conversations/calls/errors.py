"""Reads a failed call's output: what the error was, put so that it is the same next time."""

import json
import re

from conversations.calls import details
from foundation.text.patterns import regex

_HEAD = _TAIL = 4000
_MAX_SIGNATURE = 160
_STABLE_FOLDERS = 3
_COLOUR = regex(r"\x1b\[[\d;]*[A-Za-z]")
_NOISE = regex(
    r"<tool_use_error>|has not been read yet|modified since read|string to replace|InputValidation"
    r"|could not find the exact text|no changes (?:made|to make)|apply_patch verification"
    r"|sibling tool call|parallel tool call|(?:request )?interrupted|(?:command|operation) aborted"
    r"|aborted by user|exceeds maximum allowed|file does not exist\.|shell cwd|stdin is closed"
    r"|must (?:read|use the read tool)|old_str|a signoff guard stopped",
    re.IGNORECASE,
)
_FRAME = regex(
    r"(?:(?:Error: )?Exit code:? -?\d+|(?:Command|Process) (?:exited|running) with .*|Chunk ID:.*"
    r"|Wall time:.*|Original token count:.*|Total output lines:.*|Output:|Command: .*"
    r"|\(no output\)|[$>] .*|\[[\w:-]+\] \$ .*|Traceback \(most.*|#+ \w+|\W*)\Z"
)
_SETUP = regex(
    r"(?:operation )?not permitted|permission denied|access (?:is )?denied|read-only file system"
    r"|command not found"
    r"|: not found$|is not recognized as|no module named|cannot find (?:module|package)"
    r"|connection refused|could not (?:connect|resolve)|cannot connect|error connecting"
    r"|no such host|address already in use|no matches found|externally.managed|not installed"
    r"|(?:unknown|unrecognized|invalid|illegal|unexpected) (?:option|flag|argument|command)"
    r"|missing (?:script|go\.sum)|no rule to make|(?:is not|must be) set|out of memory|unauthorized"
    r"|(?:token|session|credentials?) (?:has |have |is )?expired|not logged in|login required"
    r"|certificate verify|\bE(?:ACCES|PERM|CONNREFUSED|ADDRINUSE|RESOLVE)\b|ImproperlyConfigured",
    re.IGNORECASE,
)
_DEFECT = regex(
    r"^\W*(?:--- )?FAIL(?:ED)?\b|AssertionError|\b[1-9]\d* (?:failed|failing|problems?|issues?)\b"
    r"|\berror(?: TS\d+|\[E\d+\])|^\S+\.\w+[:(]\d+[:,]\d+|SyntaxError|test result: FAILED"
    r"|\btests? failed|\bassert(?:ion)?\b|would reformat",
    re.MULTILINE,
)
_GENERAL = regex(
    r"error|exception|fatal|panic|fail|cannot|can't|could not|unable|invalid|denied|missing"
    r"|not found|no such|not (?:allowed|supported|available|enough)|required|timed? ?out|错误|失败",
    re.IGNORECASE,
)
_PLAIN_FAILURE = regex(
    r"^(?:\[[\w:-]+\] )?(?:(?:--- )?FAIL(?:ED)?\b|(?:error|fatal|panic|ERROR)[:\[ ]|make: \*\*\*"
    r"|npm (?:ERR!|error)|Traceback \(most|\S+\.\w+[:(]\d+[:,]\d+\)?: )|\berror TS\d+"
    r"|\b[1-9]\d* (?:failed|failing)\b|command not found|No module named",
    re.MULTILINE,
)
_PREFIX = regex(
    r"(?:\[[\w:-]+\] |(?:error|fatal|err)\b[:!]? |(?:\S*/)?(?:\(eval\)|(?:ba|z|da)?sh)"
    r"(?:: ?(?:line )?\d+)?: )+",
    re.IGNORECASE,
)
_URL = regex(r"\bhttps?://[^\s'\"`]+")
_STATUS = regex(r"(\b(?:HTTP(?: error)?|status(?: code)?) [1-5]\d\d\b|\A[45]\d\d\b)", re.IGNORECASE)
_AMOUNT = regex(r"(?<![\w./:#-])\d+(?:\.\d+)?(?![\w/:-]|\.\d)")
_NUMBER = regex(r"(?<!\w)\d+(?:\.\d+)*")
_PATH = regex(r"(?<![\w<:/])(?:~|\.{1,2}|[\w.@-]+)?(?:/[\w.@*+-]+)+/?")


def is_noise(output: str) -> bool:
    """True for the harness's own complaints, and for calls that were cut short."""
    return bool(_NOISE.search(output[:300]) or _NOISE.search(output[-60:]))


def shows_failure(output: str) -> bool:
    return bool(_PLAIN_FAILURE.search(_ends(output)))


def is_defect(output: str) -> bool:
    """True where a check did its job and found the code wrong, as a failing test does."""
    text = _ends(output)
    return bool(_DEFECT.search(text)) and not any(map(_SETUP.search, text.splitlines()))


def is_setup(error: str) -> bool:
    """True for an error in how or where something was run, which no edit to the code cures."""
    return bool(_SETUP.search(error))


def cause(error: str) -> str:
    """The few words of a set-up error that are the same whatever it was about."""
    match = _SETUP.search(error)
    return match[0].lower() if match else error


def signature(output: str, cwd: str = "") -> str:
    """The telling part of the error, without ids, numbers or a project's paths. May be empty."""
    line = telling_line(output)
    match = _SETUP.search(line)
    return _normalised(_clause(line, match) if match else line, cwd)


def telling_line(output: str) -> str:
    lines = [line.strip()[:600] for line in message(output).splitlines()]
    lines = [line for line in lines if not _FRAME.match(line)]
    # A traceback quotes source lines before it states the error.
    ordered = lines[::-1] if "Traceback (most" in output else lines
    for pattern in (_SETUP, _GENERAL):
        if line := next(filter(pattern.search, ordered), ""):
            return line
    return lines[0] if 0 < len(lines) <= 2 else ""


def _ends(output: str) -> str:
    if len(output) > _HEAD + _TAIL:
        output = f"{output[:_HEAD]}\n{output[-_TAIL:]}"
    return _COLOUR.sub("", output)


def message(output: str) -> str:
    """The output's two ends as a person would see them, out of any JSON around them."""
    text = _ends(output)
    if text.lstrip().startswith("{"):
        try:
            value = json.loads(text)
        except (ValueError, RecursionError):
            value = None
        while isinstance(value, dict):
            keys = ("error", "message", "stderr", "detail", "output", "stdout")
            value = next(
                (
                    value[key]
                    for key in keys
                    if isinstance(value.get(key), str | dict) and value[key]
                ),
                None,
            )
        text = value if isinstance(value, str) else text
    # Some harnesses wrap the output in a dump of their own, with its line ends escaped.
    return re.sub(r"\\+[nt]", "\n", text)


def _clause(line: str, match: re.Match[str]) -> str:
    """Errors are wrapped as ``context: subject: cause``. The context differs from call to call."""
    before = line[: match.start()].split(": ")
    after = line[match.end() :].split(": ")
    return ": ".join(before[-2:]) + match[0] + ": ".join(after[:2])


def _normalised(line: str, cwd: str) -> str:
    if len(cwd) > 1:
        line = line.replace(cwd.rstrip("/") + "/", "./")
    line = _URL.sub("<url>", details.one_line(line))
    if prefix := _PREFIX.match(line):
        line = line[prefix.end() :]
    parts = _STATUS.split(_PATH.sub(_stable_part, line))
    parts[::2] = [_NUMBER.sub("<n>", details.scrub(_AMOUNT.sub("<n>", p))) for p in parts[::2]]
    line = re.sub(r"\s+", " ", " ".join(parts))
    return details.clip(line.replace(" :", ":").strip(' .:"'), _MAX_SIGNATURE)


def _stable_part(match: re.Match[str]) -> str:
    """A place outside the project, such as a cache, is what the error is about. Others vary."""
    if details.shape_of(match[0]) == "date" and match[0][0].isdigit():
        return match[0]
    root, *folders = match[0].rstrip("/").split("/")
    if root not in {"~", ""}:
        return "<path>"
    kept: list[str] = []
    for folder in folders[:_STABLE_FOLDERS]:
        if re.search(r"\d\d|\*", folder) or len(folder) < 3:
            break
        kept.append(folder)
    return "/".join([root, *kept, *(["…"] if len(kept) < len(folders) else [])])
