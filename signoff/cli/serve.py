import os
import signal
import socket
import tempfile
import threading
import webbrowser
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Annotated

import typer

from foundation.address import DEFAULT_PORT
from foundation.errors import SetupError
from signoff.cli.base import AsJson, command, note, show

if TYPE_CHECKING:
    from uvicorn import Config

EVERY_INTERFACE = ("0.0.0.0", "::")


@command("serve", batched=False)
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = DEFAULT_PORT,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the link.")] = False,
    no_link: Annotated[bool, typer.Option("--no-link", help="Print no sign-in link.")] = False,
    workers: Annotated[int, typer.Option(min=1, max=64, help="Web processes.")] = 1,
) -> None:
    """Start the dashboard, the API and, with no Redis, the jobs."""
    import uvicorn
    from django.conf import settings
    from django.db import connection

    from foundation.address import URL, address_file

    with closing(_listen(host, port)) as listener:
        name = "127.0.0.1" if host in EVERY_INTERFACE else f"[{host}]" if ":" in host else host
        settings.ALLOWED_HOSTS.append(name)
        address = f"http://{name}:{listener.getsockname()[1]}"
        address_file().parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        address_file().write_text(address, "utf-8")
        note(f"Signoff is running at {URL() or address}. Press Ctrl+C to stop it.")
        if not no_link:
            _offer_sign_in(no_browser)
        connection.close()
        # No access log: paths and queries hold people's names and words.
        config = uvicorn.Config(
            "signoff.asgi:application",
            workers=workers,
            lifespan="on",
            access_log=False,
            log_config=None,
            timeout_graceful_shutdown=3,
            timeout_worker_healthcheck=60,
        )
        try:
            if workers > 1:
                _supervise(config, listener)
            else:
                with _stoppable():
                    uvicorn.Server(config).run([listener])
        finally:
            address_file().unlink(missing_ok=True)


def _supervise(config: "Config", listener: socket.socket) -> None:
    """Each process is a fresh interpreter, which knows only what is in its environment."""
    from django.conf import settings
    from uvicorn.supervisors import Multiprocess

    from features.operations.metrics import SHARED_FOLDER
    from signoff import conf

    with tempfile.TemporaryDirectory(prefix="signoff-metrics-") as counters:
        os.environ[SHARED_FOLDER] = counters
        os.environ[conf.ALLOWED_HOSTS.variable] = ",".join(settings.ALLOWED_HOSTS)
        Multiprocess(config, sockets=[listener]).run()


@command("link")
def link(
    user: Annotated[str, typer.Option(help="Whom it signs in. Default: the owner.")] = "",
    person: Annotated[str, typer.Option(help="Link to this person's own page instead.")] = "",
    as_json: AsJson = False,
) -> None:
    """Print a new one-time sign-in link."""
    from features.portal.links import new_portal_link
    from foundation.accounts import links, users
    from foundation.address import base_url
    from foundation.audit.actors import CLI
    from foundation.people import directory

    if person:
        url = new_portal_link(person=directory.get_person(person), actor=CLI).url
    else:
        url = base_url() + links.new_link(users.get_user(user) if user else links.owner())
    show({"link": url}, url, as_json)


def _offer_sign_in(no_browser: bool) -> None:
    from foundation.accounts import links
    from foundation.address import URL, base_url

    owner = links.owner()
    # A team's server writes to a log that others read, so there the link is only for the first run.
    if URL() and owner.last_login:
        return
    url = base_url() + links.new_link(owner)
    print(f"Sign in with this link, which works once: {url}", flush=True)
    if not no_browser:
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()


def _stoppable() -> suppress:
    """uvicorn raises a signal again once it has shut down, which would skip our own clean-up."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    return suppress(KeyboardInterrupt)


def _listen(host: str, port: int) -> socket.socket:
    """Bound before the link is printed, so that the link works at once."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        raise SetupError(
            f"Can't listen on {host}:{port}: {error.strerror or error}. If Signoff is running "
            "already, `signoff link` signs you in; otherwise choose another --port."
        ) from None
    # asyncio sets this only on sockets that name their protocol. Without it a reply waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
