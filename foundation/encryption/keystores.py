"""Where master keys are kept: in files, or in the system keychain that the key file points to."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from foundation.conf import data_folder
from foundation.encryption import conf, private_files
from foundation.errors import ConflictError, SetupError
from foundation.ids import new_id

_POINTER = "keychain:"
_SERVICE = "signoff"


class Slot(Enum):
    """In the order in which to read them: a rotation moves each key down this list."""

    NEXT = ".next"
    CURRENT = ""
    # One key a line. Backups that were made before a rotation need them.
    RETIRED = ".retired"


@dataclass(frozen=True)
class Files:
    path: Path

    def __str__(self) -> str:
        return str(self.path)

    def name(self, slot: Slot) -> str:
        return f"{self.path}{slot.value}"

    def read(self, slot: Slot) -> str:
        try:
            return Path(self.name(slot)).read_text("utf-8-sig").strip()
        except FileNotFoundError:
            return ""
        except (OSError, UnicodeDecodeError) as error:
            cause = error.strerror if isinstance(error, OSError) else "it is not text"
            raise unreadable(self.name(slot), str(cause)) from None

    def write(self, slot: Slot, text: str) -> None:
        """Writing nothing empties the slot."""
        path = Path(self.name(slot))
        try:
            if text:
                private_files.write(path.resolve(), f"{text}\n")
            else:
                path.unlink(missing_ok=True)
        except OSError as error:
            raise SetupError(
                f"The master key can't be written to {path}: {error.strerror}. Make its folder "
                f"writable, or give the key in {conf.MASTER_KEY.variable}."
            ) from None


@dataclass(frozen=True)
class Keychain:
    entry: str

    def __str__(self) -> str:
        return self.name(Slot.CURRENT)

    def name(self, slot: Slot) -> str:
        return f"the system keychain ({_SERVICE}, {self.entry}{slot.value})"

    def read(self, slot: Slot) -> str:
        with _explained():
            import keyring

            return keyring.get_password(_SERVICE, self.entry + slot.value) or ""

    def write(self, slot: Slot, text: str) -> None:
        with _explained():
            import keyring

            if text:
                keyring.set_password(_SERVICE, self.entry + slot.value, text)
            elif self.read(slot):
                keyring.delete_password(_SERVICE, self.entry + slot.value)
        if self.read(slot) != text:
            raise SetupError("The system keychain does not keep what it is given. Use a key file.")


Store = Files | Keychain


def key_file() -> Path:
    named = conf.MASTER_KEY_FILE()
    return Path(named).expanduser() if named else data_folder() / "master.key"


def store() -> Store:
    """The key file says where the key is, so hooks and services need no setting to find it."""
    files = Files(key_file())
    text = files.read(Slot.CURRENT)
    return Keychain(text.removeprefix(_POINTER)) if text.startswith(_POINTER) else files


def unreadable(place: str, cause: str) -> SetupError:
    return SetupError(
        f"The master key can't be read from {place}: {cause}. The stored data opens only with "
        f"that key. Put the file back, or set {conf.MASTER_KEY.variable}."
    )


def move(*, to_keychain: bool) -> Store:
    """The key file changes last but for tidying, so a move that is cut short loses nothing."""
    if conf.MASTER_KEY():
        raise ConflictError(f"The master key comes from {conf.MASTER_KEY.variable}. Unset that.")
    source, files = store(), Files(key_file())
    if isinstance(source, Keychain) == to_keychain:
        return source
    target = Keychain(f"master-key-{new_id()}") if to_keychain else files
    for slot in (Slot.NEXT, Slot.RETIRED, Slot.CURRENT):
        target.write(slot, source.read(slot))
    if isinstance(target, Keychain):
        files.write(Slot.CURRENT, _POINTER + target.entry)
    for slot in Slot:
        if not (to_keychain and slot is Slot.CURRENT):
            source.write(slot, "")
    return target


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except SetupError:
        raise
    # Each platform's backend passes on errors of its own: D-Bus, Win32, Security.framework.
    except Exception as error:
        raise SetupError(
            f"The system keychain can't be used ({type(error).__name__}). Unlock it, or run this "
            "in a desktop session. A server with no keychain needs a key file."
        ) from None
