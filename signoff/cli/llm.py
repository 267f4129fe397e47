import sys
from collections import Counter
from typing import TYPE_CHECKING, Annotated

import typer

from foundation.errors import SetupError
from signoff.cli.base import (
    AsJson,
    Yes,
    agrees,
    command,
    confirm,
    counted,
    fail,
    finish_jobs,
    note,
    own_jobs,
    show,
    subcommands,
)

if TYPE_CHECKING:
    from learning.llm.command import Command
    from learning.llm.endpoint import Endpoint
    from learning.study.unread import Estimate

UseLlm = Annotated[
    bool | None,
    typer.Option("--llm/--no-llm", help="Whether the LLM reads them. Default: ask if it is a lot."),
]

group = subcommands("llm", "The optional LLM: test it, see its usage, have it read history.")


@command("test", group)
def test(as_json: AsJson = False) -> None:
    """Ask the model for one small structured answer."""
    from learning.llm import configuration
    from learning.llm.ask import LlmError, check_connection

    endpoint = _endpoint()
    if notice := configuration.notice():
        note(notice)
    try:
        seconds = check_connection(endpoint)
    except LlmError as error:
        fail(f"{error} {error.detail}".strip())
    else:
        text = f"It works: {endpoint.model} gave a structured answer in {seconds:.1f} seconds."
        show({"model": endpoint.model, "seconds": round(seconds, 2)}, text, as_json)


@command("usage", group)
def usage(as_json: AsJson = False) -> None:
    """Show today's tokens, and what is waiting."""
    from learning.llm import budget, configuration, waiting_jobs
    from learning.llm.models import Hold
    from learning.study import backlog

    used, held = budget.charged_today(), backlog.estimate(backlog.held(Hold.objects.all()))
    value = {
        "tokens_today": used,
        "daily_tokens": configuration.daily_tokens(),
        "stuck_requests": waiting_jobs.stuck().count(),
        "held": {"conversations": held.conversations, "tokens": held.tokens},
    }
    lines = [f"Today: {used:,} of {configuration.daily_tokens():,} tokens."]
    show(value, "\n".join(lines + [_described(held)] * bool(held.conversations)), as_json)
    report_waiting()


@command("read", group)
def read(yes: Yes = False) -> None:
    """Have the model read what it has not: held imports, earlier history and failed requests."""
    from foundation.audit.actors import CLI
    from foundation.jobs.models import Job, JobState, Queue
    from learning.llm import configuration, waiting_jobs
    from learning.llm.models import Hold
    from learning.study import backlog

    _endpoint()
    backlog.survey.enqueue(None)
    finish_jobs("Estimating")
    held = backlog.held(Hold.objects.all())
    if held.exists():
        note(_described(backlog.estimate(held)))
        confirm("Go ahead?", yes)
        backlog.release(conversations=held, actor=CLI)
    configuration.retry()
    Job.objects.filter(queue=Queue.LLM, state=JobState.QUEUED).update(batch=own_jobs().id)
    finish_jobs("Reading")
    if waiting_jobs.stuck().exists():
        report_waiting()
        raise typer.Exit(1)
    note(_in_background() or "Nothing is left to read.")


@command("prompts", group)
def list_prompts(name: Annotated[str, typer.Argument(help="Print this prompt.")] = "") -> None:
    """List the prompts and the files that would replace them, or print Signoff's own."""
    from learning.llm import prompts

    name = name.removesuffix(".txt")
    if name in ("distil", "write_skill", "find_rules"):
        note(f"The prompt “{name}” is now part of “study”, which follows.")
        name = "study"
    if not name:
        for prompt in prompts.DECLARED.values():
            state = "replaced by" if prompt.override.exists() else "to replace it, write"
            show(None, f"{prompt.name}: {state} {prompt.override}", False)
    elif found := prompts.DECLARED.get(name):
        show(None, found.path.read_text(encoding="utf-8").strip(), False)
    else:
        fail(f"There is no prompt named “{name}”. They are: {', '.join(prompts.DECLARED)}.")


def offer_reading(run: str, choice: bool | None) -> None:
    """Call it before the importer's ``finish``, which would release a small import itself."""
    from foundation.audit.actors import CLI
    from learning.llm.models import Hold
    from learning.study import backlog

    holds = Hold.objects.filter(run=run)
    try:
        held = backlog.estimate(backlog.held(holds))
    except SetupError:
        return  # The job reports it.
    if not held.conversations or (backlog.is_small(held) and choice is not False):
        return
    note(_described(held))
    if choice is None and sys.stdin.isatty():
        choice = agrees("Have the LLM read them now?")
    if choice:
        backlog.release(conversations=backlog.held(holds), actor=CLI)
    else:
        holds.update(run="")
        note("None of it was sent. To go ahead, run `signoff study` or use the Study page.")


def report_waiting() -> None:
    """Failed jobs are reported by every command. Postponed ones would pass for "nothing found"."""
    from django.utils import timezone

    from foundation.jobs.models import JobState
    from learning.llm import waiting_jobs

    postponed = waiting_jobs.stuck().filter(state=JobState.QUEUED, run_after__gt=timezone.now())
    count = postponed.count()
    if causes := Counter(job.note for job in postponed[:50] if job.note):
        note(
            f"Warning: the LLM has not read everything ({count:,} postponed). "
            f"{causes.most_common(1)[0][0]} `signoff llm read` tries again."
        )
    elif still := _in_background():
        note(still)


def _in_background() -> str:
    from foundation.jobs.models import JobState, Queue

    unfinished = own_jobs().jobs.filter(state__in=[JobState.QUEUED, JobState.RUNNING])
    count = unfinished.filter(queue=Queue.LLM).count()
    return f"The LLM is still reading ({count:,} to go), so more may follow." if count else ""


def _described(held: "Estimate") -> str:
    from learning.llm import configuration
    from learning.study import backlog

    days = backlog.days_for(held)
    longer = f", or {days:,} days of its budget" if days > 1 else ""
    return (
        f"Reading {counted(held.conversations, 'conversation')} with the LLM would take about "
        f"{held.tokens:,} tokens{longer}. {configuration.notice()}"
    ).strip()


def _endpoint() -> "Endpoint | Command":
    from learning.llm import configuration

    if endpoint := configuration.current():
        return endpoint
    raise SetupError(
        "No LLM is set. Set SIGNOFF_LLM_COMMAND, or SIGNOFF_LLM_URL and SIGNOFF_LLM_MODEL, or "
        "use the Settings page."
    )
