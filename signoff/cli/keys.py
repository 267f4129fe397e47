from typing import TYPE_CHECKING, Annotated

import typer

from signoff.cli.base import AsJson, Yes, command, confirm, show, subcommands

if TYPE_CHECKING:
    from foundation.encryption import keystores

keychain = subcommands("keychain", "Keep the master key in the system keychain.")


@command("rotate-key")
def rotate_key(
    stage: Annotated[
        bool, typer.Option("--stage", help="Only make the new key, to copy it to other hosts.")
    ] = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Change the master key while Signoff runs. If it is cut short, run it again."""
    from django.db import connection

    from features.operations import rotation
    from foundation.audit.actors import CLI
    from foundation.encryption import conf, keystores, master
    from foundation.encryption.keystores import Slot

    if stage:
        rotation.stage()
        place = keystores.store().name(Slot.NEXT)
        advice = "Copy it to the same place on every host, then run `signoff rotate-key` on each."
        show({"staged": place}, f"The new key is in {place}. {advice}", as_json)
        return
    makes_key = not (rotation.is_manual() or conf.MASTER_KEY() or keystores.store().read(Slot.NEXT))
    if makes_key and connection.vendor == "postgresql":
        # A host with a copy of its own would be locked out the moment that the key changed.
        confirm(f"Does every host read {master.source()} itself? (If not, use --stage.)", yes)
    count = rotation.rotate(actor=CLI)
    if rotation.is_manual():
        after = f"Unset {conf.OLD_MASTER_KEY.variable}, and keep that key for older backups."
    else:
        retired = keystores.store().name(Slot.RETIRED)
        after = f"Save a copy of it. Older backups need the old key, which is now in {retired}."
    text = f"Every key is now wrapped under the master key in {master.source()}.\n{after}"
    show({"rewrapped": count, "master_key": master.source()}, text, as_json)


@command("store", keychain)
def store(as_json: AsJson = False) -> None:
    """Move the master key from its file into the system keychain."""
    from foundation.encryption import keystores

    _moved(keystores.move(to_keychain=True), as_json)


@command("release", keychain)
def release(as_json: AsJson = False) -> None:
    """Move the master key out of the system keychain, back into its file."""
    from foundation.encryption import keystores

    _moved(keystores.move(to_keychain=False), as_json)


def _moved(place: "keystores.Store", as_json: bool) -> None:
    show({"master_key": str(place)}, f"The master key is in {place}.", as_json)
