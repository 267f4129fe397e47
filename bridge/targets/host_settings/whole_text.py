"""A file that is Signoff's from its first byte to its last: an addition with no keys."""

from bridge.targets.host_settings.addition import Addition


def add(text: str, addition: Addition) -> str:
    if text not in ("", addition.value):
        raise ValueError("it is not as Signoff wrote it")
    return str(addition.value)


def remove(text: str, addition: Addition) -> str:
    """A person's edit makes the file theirs."""
    return "" if text == addition.value else text
