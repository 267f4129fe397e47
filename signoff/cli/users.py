from typing import TYPE_CHECKING, Annotated

import typer

from signoff.cli import choices
from signoff.cli.base import AsJson, Yes, command, confirm, note, show, subcommands

if TYPE_CHECKING:
    from django.contrib.auth.models import User

user = subcommands("user", "Invite users and set their roles.")

RoleName = Annotated[str, typer.Option("--role", help=", ".join(choices.ROLES))]
Agents = Annotated[list[str] | None, typer.Option("--agent", help="One that a reviewer reviews.")]


@command("invite", user)
def invite(
    name: str, role: RoleName = "member", agents: Agents = None, as_json: AsJson = False
) -> None:
    """Add a user, and print the link with which they choose a password."""
    from foundation.accounts import users
    from foundation.audit.actors import CLI
    from foundation.people.agents import get_agent

    warning = users.handover_warning(name)
    invited = users.create_user(name=name, role=role, agents=[*map(get_agent, agents or ())])
    link = users.invitation(user=invited, actor=CLI)
    if warning:
        note(f"Warning: {warning} `signoff user delete` takes this invitation back.")
    show({"user": name, "role": role, "link": link, "warning": warning or None}, link, as_json)


@command("delete", user)
def delete(name: str, yes: Yes = False, as_json: AsJson = False) -> None:
    """Delete a login and its tokens. `signoff forget` erases what is stored about the person."""
    from foundation.accounts import users
    from foundation.audit.actors import CLI

    found = users.get_user(name)
    confirm(f"Delete the login “{found.username}”?", yes)
    users.delete_user(user=found, actor=CLI)
    show({"deleted": found.username}, f"Deleted the login “{found.username}”.", as_json)


@command("set", user)
def set_(
    name: str,
    role: RoleName = "",
    agents: Agents = None,
    active: Annotated[bool | None, typer.Option("--on/--off", help="May they sign in?")] = None,
    as_json: AsJson = False,
) -> None:
    """Change a user's role or agents, or switch them off."""
    from foundation.accounts import users
    from foundation.accounts.access import Viewer
    from foundation.accounts.models import Role
    from foundation.audit.actors import CLI
    from foundation.people.agents import get_agent

    found = Viewer.of(users.get_user(name))
    kept = list(found.agents()) if found.role == Role.REVIEWER else []
    users.change_user(
        user=found.user,
        role=role or found.role,
        agents=[*map(get_agent, agents)] if agents else kept,
        active=found.user.is_active if active is None else active,
        actor=CLI,
    )
    show(_shape(found.user), f"Changed “{name}”.", as_json)


@command("list", user)
def list_(as_json: AsJson = False) -> None:
    """List the users."""
    from django.contrib.auth.models import User

    shapes = [_shape(found) for found in User.objects.order_by("username")]
    lines = (f"{one['role']:<9} {one['user']}{'' if one['active'] else ' (off)'}" for one in shapes)
    show(shapes, "\n".join(lines), as_json)


def _shape(found: "User") -> dict[str, object]:
    from foundation.accounts.access import Viewer

    return {"user": found.username, "role": Viewer.of(found).role, "active": found.is_active}
