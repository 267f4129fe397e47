from typing import Annotated

import typer

from foundation.address import DEFAULT_PORT
from signoff.cli.base import AsJson, command, show, subcommands

service = subcommands("service", "Start Signoff whenever you log in.")


@command("install", service, batched=False)
def install(
    port: Annotated[int, typer.Option(min=1, max=65535, help="To listen on.")] = DEFAULT_PORT,
    as_json: AsJson = False,
) -> None:
    """Start Signoff now and at every login, with the settings that this shell has."""
    from signoff.service import installer, managers

    manager = managers.for_this_platform()
    installer.install(manager, port=port)
    text = (
        f"Signoff now starts at login, through {manager.name} ({manager.file()}).\n"
        f"It listens on port {port}. `signoff link` signs you in."
    )
    show({"installed": True, "manager": manager.name, "file": str(manager.file())}, text, as_json)


@command("uninstall", service, prepared=False)
def uninstall(as_json: AsJson = False) -> None:
    """Stop the service and remove it. Your data stays."""
    from signoff.service import installer, managers

    removed = installer.uninstall(managers.for_this_platform())
    text = "The service is removed. Your data stays." if removed else "No service was installed."
    show({"installed": False, "removed": removed}, text, as_json)


@command("status", service, prepared=False)
def status(as_json: AsJson = False) -> None:
    """Say whether the service is installed and running."""
    from signoff.service import managers

    manager = managers.for_this_platform()
    installed = manager.file().exists()
    running = installed and manager.is_running()
    shape = {
        "installed": installed,
        "running": running,
        "manager": manager.name,
        "file": str(manager.file()),
    }
    state = "running" if running else "not running. `signoff doctor` may say why"
    text = f"Installed in {manager.file()}, and {state}."
    show(shape, text if installed else "Not installed. Run `signoff service install`.", as_json)
