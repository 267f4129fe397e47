"""What any agent already knows about programs: which only look, and what each is for."""

import re

from conversations.calls.roles import Role, words_of
from foundation.text.shell import Command


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_LOOKING_PROGRAMS = _set(
    ": . [ [[ awk base64 basename bat break cat cd clear cmp code column comm command continue cut "
    "date df diff dir dirname du echo env exit export false file head hexdump hostname id jq kill "
    "killall less local ls lsof man md5 md5sum more nl od open paste pgrep pkill popd printenv "
    "printf ps pushd pwd read readlink realpath return sed seq set sha256sum shasum sleep sort "
    "source stat strings tail tee test tr trap tree true type uname uniq unset wait wc where which "
    "whoami xargs xxd yq Get-Content Get-ChildItem Set-Location Select-Object Write-Output"
)
_SEARCHING_PROGRAMS = _set("ack ag ast-grep egrep fd fgrep find grep rg Select-String")
_EDITING_PROGRAMS = _set("apply_patch chmod cp ln mkdir mktemp mv patch perl rm rmdir touch")
_ROUTINE_GIT = _set(
    "add am apply checkout cherry-pick clean clone commit fetch init merge mv pull push rebase "
    "reset restore revert rm stash switch"
)
_PARTICULAR_GIT = _set("bisect cliff flow lfs submodule subtree")
_INTERPRETERS = re.compile(r"(?:python|pypy)[\d.]*|py|node|ruby|php|bash|sh|zsh|(?:npx )?tsx")
_TOOLCHAINS = _set(
    "biome black brew bun bundle cargo clang cmake composer ctest curl dart deno dotnet eslint "
    "flake8 flutter g++ gcc gem go gofmt gofumpt goimports golangci-lint gradle gradlew isort "
    "javac jest mix mocha mvn mvnw mypy npm phpunit pip pip3 pnpm poetry prettier pylint pyright "
    "pytest rspec rubocop ruff rustc rustfmt shellcheck swift tsc unittest uv vitest wget yarn"
)
_PACKAGE_VERBS = _set("add ci i install lock remove sync test uninstall update pip")
_SCRIPT_RUNNERS = _set("npm pnpm yarn bun")
_INSPECTING_VERBS = _set(
    "doc env help info list ls ps show status tasks tree version view which why"
)
_LAUNCHER = re.compile(
    r"(?:(?:uv|poetry|pipenv|pdm|hatch|conda|pixi|rye) run|(?:bundle|mise|asdf|pnpm|npm|yarn|direnv"
    r"|rbenv|pyenv) (?:exec|x|dlx)|npx|bunx|uvx|python[\d.]*(?= [a-z_]+(?: |$))) "
)

VERB = re.compile(
    r"(?:re|un)?(?:add|analy[sz]e|apply|approve|archive|assign|audit|back|backup|benchmark|book|build"
    r"|bump|cancel|change|check|clean|close|collect|compare|compile|configure|convert|copy|create|cut"
    r"|debug|delete|deploy|download|draft|exchange|export|extract|fetch|file|find|fix|format|fund"
    r"|generate|import|index|install|investigate|invite|issue|launch|lint|load|lock|look|merge"
    r"|migrate|modify|move|name|new|offboard|onboard|open|order|package|pay|plan|post|prepare|process"
    r"|provision|publish|pull|push|refresh|register|release|remove|report|reset|restore|return|review|roll"
    r"|rotate|run|scan|schedule|seed|send|set|ship|start|stop|submit|summari[sz]e|sync|tag|test|track"
    r"|transfer|translate|triage|update|upgrade|upload|validate|verify|write)"
)

# The first match decides, so the narrower purposes come first.
_PURPOSES = {
    "format": "fmt format gofmt gofumpt goimports prettier black isort rustfmt spotless",
    "typecheck": "typecheck typechecks types mypy pyright tsc tsgo",
    "lint": "lint linter eslint clippy vet flake8 pylint rubocop shellcheck ruff biome credo",
    "test": "test tests pytest unittest jest vitest mocha rspec phpunit ctest nextest tox e2e",
    "migrate": "migrate",
    "generate": "generate codegen gen protoc makemigrations",
    "deploy": "deploy",
    "publish": "publish",
    "release": "release",
    "install": "install ci",
    "build": "build compile assemble",
    "check": "check verify validate",
    "search": "search",
}
_NAMED_PURPOSES = {
    "alembic upgrade": "migrate",
    "alembic revision": "generate",
    "flask db upgrade": "migrate",
    "liquibase update": "migrate",
}
_PURPOSE_WORDS = {purpose: _set(words) for purpose, words in _PURPOSES.items()}
CHECKS = _set("format typecheck lint test build check")
PURPOSE_PHRASES = {
    "format": "format the code",
    "typecheck": "check types",
    "lint": "lint",
    "test": "run the tests",
    "migrate": "apply migrations",
    "generate": "generate code",
    "install": "install dependencies",
    "check": "run the checks",
}


def name_of(command: Command) -> str:
    """A word after a script is a subcommand in ``./db.sh restore``, and not in ``./db.sh acme``."""
    positions = command.subcommand_positions
    follows_name = bool(positions) and positions[-1] - 1 in (0, *positions)
    if follows_name and re.search(r"(?<!manage)\.\w+\Z|/", command.words[positions[-1] - 1]):
        word = command.words[positions[-1]]
        if word.isascii() and "." not in word and not (VERB.match(word) or purpose_of(word)):
            return command.name.removesuffix(word).strip()
    return command.name


def without_launcher(name: str) -> str:
    """``uv run pytest`` does what ``pytest`` does."""
    while match := _LAUNCHER.match(name):
        name = name[match.end() :]
    return name


def purpose_of(name: str, *, shell: bool = True) -> str:
    words = words_of(without_launcher(name))
    if not shell:
        # In `get_test_results` or `check_stock`, the word is about the business, not the work.
        words = [word for word in words[-1:] if word == "search"] or [
            word for word in words[: 2 if words[:1] == ["run"] else 1] if word != "check"
        ]
    elif re.match(r"\S+\.\w+ ", name):
        words = words_of(name.partition(" ")[2])  # A script's name covers all of its subcommands.
    elif {"install", "add"} & set(words[1:3]) or words[1:] == ["mod", "tidy"]:
        return "install"
    elif purpose := _NAMED_PURPOSES.get(" ".join(words)):
        return purpose
    elif words[-1:] == ["ci"] and words != ["npm", "ci"]:
        words = [*words[:-1], "check"]
    return next((key for key, known in _PURPOSE_WORDS.items() if known.intersection(words)), "")


def phrase_of(purpose: str) -> str:
    return PURPOSE_PHRASES.get(purpose, purpose)


def role_of_command(command: Command) -> Role:
    program = command.program
    writes = any(">" in sign and is_file(target) for sign, target in command.redirects)
    if program in _SEARCHING_PROGRAMS or command.name == "git grep":
        return Role.SEARCH
    if program in _LOOKING_PROGRAMS:
        in_place = program == "sed" and any(word.startswith("-i") for word in command.words)
        return Role.EDIT if writes or in_place else Role.LOOK
    if program in _EDITING_PROGRAMS:
        return Role.EDIT
    if {"--help", "--version"} & set(command.words) or not re.fullmatch(r"\w[\w.+-]*", program):
        return Role.LOOK
    if program in {"git", "gh", "glab"}:
        return _role_in_version_control(command)
    return _role_of_program(command)


def is_file(target: str) -> bool:
    return not (target.isdigit() or target in {"-", "/dev/null", "NUL", "$null"})


def _role_in_version_control(command: Command) -> Role:
    group, _, verb = command.subcommand.partition(" ")
    if command.program != "git":
        if verb in {"list", "view", "status", "diff", "checks", "watch"} or group in {
            "api",
            "search",
        }:
            return Role.LOOK
        return Role.ROUTINE if group in {"pr", "mr", "issue", "repo", "auth"} else Role.ACTION
    if group == "tag":
        names = any(not word.startswith("-") for word in command.words[2:])
        return Role.STOCK if names and not {"-l", "--list"} & set(command.words) else Role.LOOK
    if group in _PARTICULAR_GIT or (
        group == "push" and {"--tags", "--follow-tags"} & set(command.words)
    ):
        return Role.STOCK
    return Role.ROUTINE if group in _ROUTINE_GIT else Role.LOOK


def _role_of_program(command: Command) -> Role:
    name = without_launcher(command.name)
    program, *rest = name.split()
    if _INTERPRETERS.fullmatch(name):
        # A script given inline was written for the moment, and may do anything.
        return Role.EDIT if any("<<" in sign for sign, _ in command.redirects) else Role.LOOK
    bumps = rest == ["version"] and command.words[-1] != "version"
    if rest and rest[-1] in _INSPECTING_VERBS and not bumps:
        return Role.LOOK
    if program in _SCRIPT_RUNNERS and rest and rest[0] not in _PACKAGE_VERBS:
        return Role.ACTION
    if program in _TOOLCHAINS:
        return Role.STOCK
    return Role.LOOKUP if rest and rest[0] in {"get", "describe", "logs"} else Role.ACTION
