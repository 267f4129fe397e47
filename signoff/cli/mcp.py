from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from signoff.cli import choices
from signoff.cli.base import PersonName, command
from signoff.cli.choices import ME


@command("mcp", batched=False)
def mcp(
    agent: Annotated[str, typer.Option(help="The agent that is calling.")] = "mcp",
    person: PersonName = ME,
    project: Annotated[str, typer.Option(help="A name or folder. Default: this folder.")] = "",
    scope: Annotated[
        list[choices.TokenScope] | None,
        typer.Option(help="Let it search or study past conversations."),
    ] = None,
) -> None:
    """Serve MCP on standard input and output. With SIGNOFF_TOKEN set, it acts as that token."""
    from bridge.callers import authenticate_agent
    from foundation.tokens import conf
    from signoff.mcp import stdio

    if not conf.TOKEN():
        stdio.serve_agent(agent, person, project, scope or ())
        return
    folder = project or str(Path.cwd())
    stdio.serve(lambda: replace(authenticate_agent(conf.TOKEN()), project=folder))
