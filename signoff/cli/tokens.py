from typing import TYPE_CHECKING, Annotated, Any

import typer

from foundation.errors import NotFoundError
from signoff.cli.base import AsJson, command, note, show, subcommands
from signoff.cli.choices import ME

if TYPE_CHECKING:
    from django.contrib.auth.models import User

group = subcommands("token", "Make, list and revoke tokens for the REST API and MCP.")

Scopes = Annotated[
    list[str] | None,
    typer.Option(
        "--scope", help="`search`, `study` or `study-all`: what it may read of past conversations."
    ),
]


@command("create", group)
def create(
    agent: Annotated[str, typer.Option(help="The agent that it is for.")] = "",
    user: Annotated[str, typer.Option(help="Or the user. Such a token can approve.")] = "",
    person: Annotated[str, typer.Option(help="The only person it reaches. Default: all.")] = "",
    scope: Scopes = None,
    learn: Annotated[bool, typer.Option("--learn", help="Switch on the agent's learning.")] = False,
    label: Annotated[str, typer.Option(help="A note on what it is for.")] = "",
    as_json: AsJson = False,
) -> None:
    """Print a new token. It is not shown again."""
    from foundation.audit.actors import CLI
    from foundation.people import directory
    from foundation.tokens import actions

    if bool(agent) == bool(user):
        raise typer.BadParameter("Give --agent NAME or --user NAME.")
    if user and (learn or scope):
        raise typer.BadParameter("--learn and --scope go with --agent.")
    if user:
        bound = directory.ensure_person(person) if person else None
        token, secret = actions.create_token(actor=CLI, user=_user(user), person=bound, label=label)
        note("This token can approve whatever that user can. Never give it to an agent.")
    else:
        token, secret = actions.create_agent_token(
            actor=CLI,
            agent_name=agent,
            identifier=person,
            scopes=scope or (),
            label=label,
            learn=learn,
        )
    if learn:
        note(f"Learning is switched on for “{agent}”. What it finds waits for your approval.")
    elif token.agent and not token.agent.is_learning:
        note(f"Nothing is learned from “{agent}” yet. Pass --learn, or use the Agents page.")
    show({"token": secret, **actions.token_json(token)}, secret, as_json)


@command("list", group)
def list_(as_json: AsJson = False) -> None:
    """List the tokens, without their secrets."""
    from foundation.tokens import actions
    from foundation.tokens.models import Token

    tokens = Token.objects.select_related("agent", "user", "person").order_by("created_at")
    shapes = [actions.token_json(token) for token in tokens]
    show(shapes, "\n".join(map(_line, shapes)) or "No tokens.", as_json)


@command("revoke", group)
def revoke(
    id: Annotated[str, typer.Argument(help="Its id, or the token itself.")], as_json: AsJson = False
) -> None:
    """Stop a token from working, at once."""
    from foundation.audit.actors import CLI
    from foundation.tokens import actions

    token = actions.find_token(id)
    actions.revoke(token=token, actor=CLI)
    shape = actions.token_json(token)
    show(shape, _line(shape), as_json)


def _user(name: str) -> "User":
    from django.contrib.auth.models import User

    from foundation.accounts import links

    if found := links.owner() if name == ME else User.objects.filter(username=name).first():
        return found
    raise NotFoundError(f"There is no user named “{name}”. The owner is “{ME}”.")


def _line(shape: dict[str, Any]) -> str:
    parts = [
        shape["id"],
        f"…{shape['ending']}",
        f"agent {shape['agent']}" if shape["agent"] else f"user {shape['user']}",
        shape["person"] and f"only for {shape['person']}",
        *shape["scopes"],
        shape["label"],
        shape["revoked_at"] and "revoked",
    ]
    return "  ".join(filter(None, parts))
