import json
import sys
import time
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from foundation.errors import InvalidError, NotFoundError, SetupError
from signoff.cli.base import (
    AsJson,
    PersonName,
    Yes,
    app,
    command,
    confirm,
    counted,
    fail,
    finish_jobs,
    note,
    progress,
    show,
)
from signoff.cli.choices import ME

if TYPE_CHECKING:
    from django.db.models import QuerySet

    from conversations.models import Conversation
    from foundation.jobs.models import Job
    from foundation.people.models import Person
    from learning.study import status

Project = Annotated[str, typer.Option(help="Only this project: a name or a folder.")]

NO_MODEL = (
    "Set SIGNOFF_LLM_URL or SIGNOFF_LLM_COMMAND, choose a model on the Study page, or ask your own "
    "agent to study your history (`signoff connect` installs its skill)."
)
_QUOTES_SHOWN = 3

group = typer.Typer(help="Have a model read whole histories, and propose what is worth keeping.")
app.add_typer(group, name="study")


@group.callback(invoke_without_command=True)
def study(
    context: typer.Context,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only estimate.")] = False,
    again: Annotated[bool, typer.Option("--again", help="Also what was read or skipped.")] = False,
    yes: Yes = False,
    person: PersonName = ME,
    project: Project = "",
    as_json: AsJson = False,
) -> None:
    """Have the model that is set read what no model has read."""
    if context.invoked_subcommand is None:
        command(None)(_study)(dry_run, again, yes, person, project, as_json)


def _study(dry_run: bool, again: bool, yes: bool, name: str, project: str, as_json: bool) -> None:
    from django.utils import timezone

    from conversations.models import Conversation
    from foundation.audit.actors import CLI
    from foundation.people import directory
    from learning.llm import configuration
    from learning.review.kinds import listed_kinds
    from learning.review.models import Item
    from learning.review.states import State
    from learning.study import backlog, status
    from learning.study.ledger import SOURCE

    person = directory.find_person(name)
    conversations = Conversation.objects.filter(person=person)
    if project:
        conversations = conversations.filter(project=_project(person, project))
    if not (dry_run or configuration.is_configured()):
        raise SetupError(f"No model is set. {NO_MODEL}")
    now = status.of(conversations, again=again)
    proposed = dict.fromkeys((kind.name for kind in listed_kinds()), 0)
    if dry_run or person is None or not now.left.conversations:
        value = {"packets": now.left.packets, "tokens": now.left.tokens, "proposed": proposed}
        show(value, described(now), as_json)
        return
    note(f"{described(now)} {configuration.notice()}".strip())
    confirm("Go ahead?", yes)
    began, before = timezone.now(), _usage()
    backlog.release(conversations=conversations, actor=CLI, again=again)
    _read(person, conversations, now.left.conversations)
    new = Item.objects.filter(person=person, created_at__gte=began, state=State.PENDING)
    proposed |= Counter(new.filter(source=SOURCE).values_list("kind", flat=True))
    packets, tokens = (after - was for after, was in zip(_usage(), before, strict=True))
    text = (
        f"Read {counted(packets, 'packet')} with {counted(tokens, 'token')}, and made "
        f"{counted(sum(proposed.values()), 'proposal')}. Review with `signoff serve`."
    )
    show({"packets": packets, "tokens": tokens, "proposed": proposed}, text, as_json)
    if (now := status.of(conversations)).trouble and now.left.conversations:
        fail(f"{now.trouble} What was read is kept, and `signoff study` goes on from there.")


@command("next", group)
def next_(
    person: PersonName = ME,
    project: Project = "",
    output: Annotated[Path | None, typer.Option(help="Write the prompt to this file.")] = None,
    as_json: AsJson = False,
) -> None:
    """Print the next packet, for your own agent to answer. It needs no model."""
    from conversations.projects import find_project, place_of
    from foundation.audit.actors import CLI
    from foundation.people import directory
    from learning.study import exchange, sizes

    found = directory.find_person(person)
    place = find_project(found, place_of(project)) if found and project else None
    value: dict[str, Any] = {"packet": None}
    if found and (place or not project):
        size, project_id = sizes.for_agent(), place.pk if place else None
        value = exchange.fetch(person=found, project_id=project_id, size=size, actor=CLI)
    elif project:
        note(f"No conversation is from the project “{project}”.")
    if value["packet"] is None:
        show(value, "There is no packet: nothing is left to read.", as_json)
        return
    how = (
        f"Packet {value['packet']}, of about {value['left']:,} left. "
        f"Answer it with `signoff study answer {value['packet']} FILE`."
    )
    if output:
        _write(output, value["prompt"])
    show(value, how if output else f"{how}\n\n{value['prompt']}", as_json)


@command("answer", group)
def answer(
    packet: Annotated[str, typer.Argument(metavar="ID", help="From `signoff study next`.")],
    file: Annotated[str, typer.Argument(help="The answer's JSON. - is standard input.")],
    as_json: AsJson = False,
) -> None:
    """Hand in the notes on a packet. Those that hold up become proposals."""
    from foundation.audit.actors import CLI
    from learning.study import exchange, sizes
    from learning.study.models import OpenPacket

    found = exchange.find(packet, OpenPacket.objects.all())
    value = exchange.answer(packet=found, given=_json(file), size=sizes.for_agent(), actor=CLI)
    lines = [
        f"Kept {counted(value['kept'], 'note')}: {sum(value['proposed'].values())} proposed, "
        f"{value['waiting']} waiting for support. About {counted(value['left'], 'packet')} left.",
        *[f"Withdrew {value['withdrawn']} that the person took back."] * bool(value["withdrawn"]),
        *(f"Dropped “{each['text']}”: {each['reason']}" for each in value["dropped"]),
    ]
    show(value, "\n".join(lines), as_json)


@command("clear", group)
def clear(yes: Yes = False, as_json: AsJson = False) -> None:
    """Clear the untouched proposals of release 0.1.0 that today's reading would not make."""
    from foundation.audit.actors import CLI
    from learning.review.models import Item
    from learning.study import leftovers

    leftovers.judge.enqueue(None)
    finish_jobs("Judging")
    if old := leftovers.clearable(Item.objects.all()):
        note("\n".join(f"{item.kind}: {item.head.title}" for item in old))
        confirm(f"Clear {counted(len(old), 'proposal')}?", yes)
    cleared = [item.pk for item in leftovers.clear(items=old, actor=CLI)]
    undo = " `signoff undo` brings them back." * bool(cleared)
    show({"cleared": cleared}, f"Cleared {counted(len(cleared), 'proposal')}.{undo}", as_json)


@command("repeats")
def list_repeats(person: PersonName = ME, as_json: AsJson = False) -> None:
    """List what you keep saying: requests that recur across conversations. It needs no model."""
    from foundation.people import directory
    from learning.study import repeats
    from learning.study.models import Repeat

    found = directory.find_person(person)
    if found and repeats.is_outdated(found):
        repeats.refresh.enqueue(found.pk)
        finish_jobs("Comparing")
    rows = repeats.listed(list(repeats.open_ones(Repeat.objects.filter(person=found))))
    value = [
        {
            "text": row.text,
            "item": row.item and row.item.pk,
            "conversations": row.repeat.conversation_count,
            "project": row.repeat.project and row.repeat.project.name,
            "evidence": [
                {"conversation": one.conversation.source_id, "quote": one.quote}
                for one in row.quotes
            ],
        }
        for row in rows
    ]
    lines = []
    for row in rows:
        lines.append(f"{row.repeat.conversation_count:>3} conversations  {row.text}")
        others = dict.fromkeys(" ".join(one.quote.split()) for one in row.quotes)
        lines += [f"{'':19}“{text}”" for text in list(others)[1:_QUOTES_SHOWN]]
    show(value, "\n".join(lines) or "No request has come up in several conversations.", as_json)


def described(now: "status.Status") -> str:
    if not now.left.conversations:
        return "Nothing is left to study."
    days = f", or {now.days:,} days of the budget" if now.days > 1 else ""
    return (
        f"Studying {counted(now.left.conversations, 'conversation')} would take about "
        f"{now.left.tokens:,} tokens in {counted(now.left.packets, 'packet')}{days}."
    )


def _read(person: "Person", conversations: "QuerySet[Conversation]", total: int) -> None:
    """Here, or on a server's or worker's behalf: whoever takes a packet, this waits for the end."""
    from foundation.jobs import runner
    from foundation.jobs.models import Job
    from learning.study import jobs, unread

    own = Job.objects.filter(name=jobs.read.name, person=person)
    with progress() as bar:
        task = bar.add_task("Studying", total=total)
        while runner.run_next(own) or _waited_for(own):
            bar.update(task, completed=total - unread.among(conversations).count())


def _waited_for(own: "QuerySet[Job]") -> bool:
    from foundation.jobs import runner
    from foundation.jobs.batches import POLL_SECONDS
    from foundation.jobs.models import JobState

    running = own.filter(state=JobState.RUNNING).exists()
    if running:
        time.sleep(POLL_SECONDS * 10)
        runner.recover()
    return running or runner.due(own).exists()


def _usage() -> tuple[int, int]:
    from django.db.models import F, Sum

    from learning.llm.models import Usage
    from learning.study.prompt import PROMPT

    sums = Usage.objects.filter(prompt=PROMPT.name).aggregate(
        answered=Sum(F("requests") - F("failures"), default=0),
        tokens=Sum(F("tokens_in") + F("tokens_out"), default=0),
    )
    return sums["answered"], sums["tokens"]


def _project(person: "Person | None", named: str) -> str:
    from conversations.projects import find_project, place_of

    if person and (found := find_project(person, place_of(named))):
        return found.pk
    raise NotFoundError(f"No conversation is from the project “{named}”. Import some first.")


def _json(file: str) -> object:
    try:
        return json.loads(sys.stdin.buffer.read() if file == "-" else Path(file).read_bytes())
    except OSError as error:
        raise InvalidError(f"{file} can't be read: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise InvalidError(f"The answer is not JSON ({error}). The packet is still open.") from None


def _write(path: Path, text: str) -> None:
    try:
        path.touch(0o600)
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InvalidError(f"{path} can't be written: {error.strerror}.") from None
