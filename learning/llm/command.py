"""A command as the model: it takes a prompt on standard input, and prints the answer."""

import hashlib
import os
import re
import shlex
import shutil
import tempfile
import time
from dataclasses import dataclass, field, replace
from pathlib import Path

from django.utils.translation import gettext as _

from foundation.errors import SetupError
from foundation.safety.secrets import mask
from foundation.text.served import OWN_CALL
from learning.llm import conf
from learning.llm.errors import BadRequestError, LlmError, RejectedError, UnavailableError
from learning.llm.faults import MAX_DETAIL
from learning.llm.hosts import HOSTS, Call, Host, HostError
from learning.llm.process import Shell
from learning.llm.providers import Reply, Request

_ENVIRONMENT = {
    "SIGNOFF_OWN_CALL": "1",
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    "CLAUDE_CODE_MAX_RETRIES": "0",
}
_OUR_SECRETS = re.compile(r"SIGNOFF_\w*(?:KEY|URL|TOKEN|PASSWORD|SECRET|COMMAND)(?!S)")
# Agents read the file after an @, and the skill after a $. To JSON, an escape is the same text.
_MENTION = re.compile(r"@|\$(?=\w)")
_QUOTA = re.compile(
    r"quota|\b(?:usage|rate|spend\w*|session|weekly|your)[ _-]limit|limit reached|credits?\b"
    r"|billing|too many requests|\b(?:402|429)\b",
    re.IGNORECASE,
)
_LOGIN = re.compile(
    r"\b(?:log|sign)(?:ged|ed)?[ -]?in\b|unauthori[sz]ed|authenticat|api[ _]key|\b40[13]\b",
    re.IGNORECASE,
)
_TOO_LONG = re.compile(r"too long|context[ _](?:window|length)", re.IGNORECASE)
_PASSING = re.compile(r"overloaded|high demand|connect|timed out", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Command:
    """``line`` is the name of a ready setting, or a line for the shell, which may hold a key."""

    line: str = field(repr=False)
    wanted_model: str = ""
    is_local = False

    @property
    def words(self) -> list[str]:
        return shlex.split(self.line, posix=os.name != "nt")

    @property
    def ready(self) -> Host | None:
        """A line that starts with a known agent is run as its ready setting, options and all."""
        name = Path(self.words[0]).name.removesuffix(".exe").removesuffix(".cmd")
        return next((host for host in HOSTS if name in (host.name, host.program)), None)

    @property
    def model(self) -> str:
        programs = (Path(word).name for word in self.words if "=" not in word)
        return self.ready.label if self.ready else next(programs, "sh")

    @property
    def digest(self) -> str:
        return hashlib.sha256(os.fsencode(self.line)).hexdigest()

    @property
    def notice(self) -> str:
        return _(
            "Signoff will run %(program)s on this computer, and send it conversations with their "
            "secrets masked. The plan or key that %(program)s is signed in with pays, and this "
            "counts towards its limits. The provider's terms apply: check that they allow this "
            "use. Signoff never sees the login, and stops at a quota or login error."
        ) % {"program": self.model}


def from_environment() -> Command | None:
    if not conf.COMMAND():
        return None
    if conf.URL():
        raise SetupError(
            _("%(setting)s and %(other)s are both set. Unset one.")
            % {"setting": conf.COMMAND.variable, "other": conf.URL.variable}
        )
    try:
        shlex.split(conf.COMMAND())
    except ValueError as error:
        raise SetupError(
            _("%(setting)s can't be read: %(cause)s.")
            % {"setting": conf.COMMAND.variable, "cause": error}
        ) from None
    return Command(conf.COMMAND(), conf.MODEL())


def installed() -> list[Command]:
    """The ready settings whose program is on this computer. Nothing is run to find out."""
    return [Command(host.name) for host in HOSTS if shutil.which(host.program)]


def send(command: Command, request: Request) -> Reply:
    request = replace(
        request,
        system=f"{OWN_CALL}\n\n{request.system}",
        user=_MENTION.sub(lambda match: f"\\u{ord(match[0]):04x}", request.user),
    )
    inherited = {name: value for name, value in os.environ.items() if not _OUR_SECRETS.match(name)}
    with tempfile.TemporaryDirectory(prefix="signoff-", ignore_cleanup_errors=True) as files:
        empty = Path(files, "empty")
        empty.mkdir()
        environment = inherited | _ENVIRONMENT | {"PWD": str(empty)}
        shell = Shell(empty, environment, time.monotonic() + request.seconds)
        try:
            if host := command.ready:
                model = ["--model", command.wanted_model] if command.wanted_model else []
                options = command.words[1:] + model
                return host.ask(Call(shell, _program(command, host), options, request, Path(files)))
            return _plain(command, shell, request)
        except HostError as error:
            raise _fault(command, error, request) from None
        except OSError as error:
            cause = {"program": command.model, "cause": error.strerror}
            raise RejectedError(_("%(program)s can't be started: %(cause)s.") % cause) from None


def _program(command: Command, host: Host) -> str:
    given = command.words[0]
    if found := shutil.which(host.program if given == host.name else Path(given).expanduser()):
        return str(Path(found).absolute())
    raise RejectedError(
        _("%(program)s was not found. Put it on Signoff's PATH, or its path in %(setting)s.")
        % {"program": host.label, "setting": conf.COMMAND.variable}
    )


def _plain(command: Command, shell: Shell, request: Request) -> Reply:
    finished = shell.run(command.line, f"{request.system}\n\n{request.user}\n")
    if finished.status in (126, 127):
        raise RejectedError(
            _("%s can't be started. It runs in an empty folder, so give whole paths.")
            % command.model,
            detail=mask(finished.errors.strip())[-MAX_DETAIL:],
        )
    said = f"{finished.errors}\n{finished.output}"
    # Some programs report a spent plan as if it were an answer.
    is_excuse = "{" not in finished.output and (_QUOTA.search(said) or _LOGIN.search(said))
    if finished.status or is_excuse:
        raise HostError(said)
    return Reply(finished.output)


def _fault(command: Command, error: HostError, request: Request) -> LlmError:
    """A failure that is not known to pass stops the command: it may be a spent plan."""
    # A program may echo its prompt, and people's words say nothing of why it failed.
    said = error.said.replace(request.user, "").replace(request.system, "").strip()
    status, name, detail = error.status or 0, command.model, mask(said)[-MAX_DETAIL:]
    if status in (402, 429) or _QUOTA.search(said):
        message = _("%s has reached a usage limit. Retry when its plan allows more.")
    elif status in (401, 403) or _LOGIN.search(said):
        message = _("%s is not logged in. Log in to it in a terminal, then retry.")
    elif command.ready and (status >= 500 or _PASSING.search(said)):
        message = _("%s could not reach its model. Try again later.")
        return UnavailableError(message % name, detail=detail)
    elif command.ready and _TOO_LONG.search(said):
        cause = {"program": name, "setting": conf.CONTEXT.variable}
        return BadRequestError(
            _("The text is too long for %(program)s. Lower %(setting)s.") % cause
        )
    else:
        message = _("%s failed. `signoff llm test` shows what it says. Then retry.")
    return RejectedError(message % name, detail=detail)
