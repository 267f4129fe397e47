"""What all commands share: preparation, finishing their jobs, errors and output."""

import gc
import json
import sys
from collections.abc import Callable
from contextvars import ContextVar
from functools import partial, wraps
from typing import TYPE_CHECKING, Annotated, Any, ParamSpec

import typer

from foundation.errors import SignoffError
from foundation.text.normalize import is_invisible

if TYPE_CHECKING:
    from rich.progress import Progress

    from foundation.jobs.batches import Batch

P = ParamSpec("P")

app = typer.Typer(
    help="Review and approve what your AI agents learn.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]
PersonName = Annotated[str, typer.Option("--person", help="Whom it is about.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Don't ask.")]

_batch: ContextVar["Batch"] = ContextVar("batch")


def command(
    name: str | None,
    group: typer.Typer = app,
    *,
    prepared: bool = True,
    batched: bool = True,
    takes_text: bool = False,
) -> Callable[[Callable[P, None]], Callable[P, None]]:
    """Declare a command. One that runs for ever is not ``batched``: its jobs are not its own.

    With ``takes_text``, an argument may begin with a dash, as a ``SKILL.md`` does. With no
    ``name`` it is only wrapped, for what a group does when it is given no subcommand.
    """

    def register(function: Callable[P, None]) -> Callable[P, None]:
        @wraps(function)
        def run(*args: P.args, **kwargs: P.kwargs) -> None:
            _run(partial(function, *args, **kwargs), prepared=prepared, batched=batched)

        if name is None:
            return run
        group.command(name, context_settings={"ignore_unknown_options": takes_text})(run)
        return function

    return register


def load_django() -> None:
    from django.apps import apps

    from signoff import startup

    try:
        if not apps.ready:
            startup.load_django()
    except SignoffError as error:
        fail(str(error))
    gc.enable()


def prepare() -> None:
    from signoff import startup

    startup.prepare()


def _run(function: Callable[[], None], *, prepared: bool, batched: bool) -> None:
    load_django()

    from django.db import DatabaseError

    from foundation.audit import chain
    from foundation.jobs.batches import batch

    try:
        if prepared:
            prepare()
        if not (prepared and batched):
            function()
            return
        with batch() as jobs:
            _batch.set(jobs)
            function()
            finish_jobs()
            _report_troubles(jobs)
        chain.extend()
    except SignoffError as error:
        fail(str(error))
    except DatabaseError as error:
        fail(f"The database failed: {error}. What was committed is kept; run this again.")


def subcommands(name: str, help: str) -> typer.Typer:
    group = typer.Typer(help=help, no_args_is_help=True)
    app.add_typer(group, name=name)
    return group


def own_jobs() -> "Batch":
    return _batch.get()


def finish_jobs(label: str = "") -> None:
    """Called after every command. Call it earlier where the output depends on the jobs."""
    if not label:
        own_jobs().finish()
        return
    with progress() as bar:
        task = bar.add_task(label, total=None)
        own_jobs().finish(lambda done, total: bar.update(task, completed=done, total=total))


def progress() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    console = Console(stderr=True)
    columns = TextColumn("{task.description}"), BarColumn(), TaskProgressColumn()
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal)


def show(value: Any, text: str, as_json: bool) -> None:
    if as_json:
        print(json.dumps(value, indent=2))
    elif text:
        print(printable(text))


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def note(text: str) -> None:
    print(printable(text), file=sys.stderr)


def fail(message: str) -> None:
    note(f"Error: {message}")
    raise typer.Exit(1)


def agrees(question: str) -> bool:
    # Not typer.confirm, which writes the end of its prompt to standard output.
    print(f"{question} [y/N]: ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def confirm(question: str, yes: bool) -> None:
    if not (yes or agrees(question)):
        fail("Not confirmed, so nothing was changed. Pass --yes to go ahead without the question.")


def printable(text: str) -> str:
    """Stored text must not drive the terminal, nor hide anything from the reader."""
    shown = "".join(
        f"<U+{ord(char):04X}>" if is_invisible(char) or char == "\r" else char
        for char in text.replace("\r\n", "\n")
    )
    encoding = sys.stdout.encoding or "utf-8"
    return shown.encode(encoding, "backslashreplace").decode(encoding)


def _report_troubles(jobs: "Batch") -> None:
    from foundation.jobs.queue import HANDLERS

    for line in dict.fromkeys(f"{HANDLERS[job.name].label}: {job.note}" for job in jobs.troubles()):
        note(f"Warning: {line} (see the Jobs page)")
