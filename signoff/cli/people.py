from signoff.cli.base import AsJson, PersonName, Yes, command, confirm, finish_jobs, show
from signoff.cli.choices import ME


@command("export")
def export_(person: PersonName = ME, as_json: AsJson = True) -> None:
    """Print everything that is stored about a person, as JSON."""
    from foundation.audit.actors import CLI
    from foundation.data_rights.export import export
    from foundation.people import directory

    show(export(person=directory.get_person(person), actor=CLI), "", as_json=True)


@command("forget")
def forget(person: PersonName = ME, yes: Yes = False, as_json: AsJson = False) -> None:
    """Erase a person: their items, conversations, delivered files and key."""
    from foundation.audit.actors import CLI
    from foundation.data_rights import erasure, receipts
    from foundation.people import directory

    found = directory.get_person(person)
    confirm(f"Erase everything about “{person}”? This can't be undone.", yes)
    receipt = erasure.forget(person=found, actor=CLI)
    finish_jobs()
    receipt.refresh_from_db()
    shape = receipts.receipt_json(receipt)
    lines = [
        f"Erased, and the key is destroyed. Receipt {receipt.pk}.",
        *(f"  {count:>9,} {name.replace('_', ' ')}" for name, count in receipt.counts.items()),
        *(f"Still being retried: {entry}" for entry in shape["outstanding"]),
        "Checked afterwards:",
        *(
            f"  {'ok' if check['passed'] else 'FAILED':6} {check['claim']}"
            for check in receipt.checks.values()
        ),
        *(f"Kept: {entry}" for entry in receipt.kept),
        "Out of Signoff's reach:",
        *(f"  {entry}" for entry in receipt.out_of_reach),
    ]
    show(shape, "\n".join(lines), as_json)


@command("pause")
def pause(person: PersonName = ME, as_json: AsJson = False) -> None:
    """Stop reading and learning from a person's conversations, until `resume`."""
    from foundation.audit.actors import CLI
    from foundation.people import directory

    directory.set_paused(person=directory.get_person(person), paused=True, actor=CLI)
    show({"paused": True}, "Learning is paused.", as_json)


@command("resume")
def resume(person: PersonName = ME, as_json: AsJson = False) -> None:
    """Go on learning after `pause`."""
    from foundation.audit.actors import CLI
    from foundation.people import directory

    directory.set_paused(person=directory.get_person(person), paused=False, actor=CLI)
    show({"paused": False}, "Learning goes on.", as_json)
