"""Installing the service with the settings that are in force now, and taking it away again."""

import json
import os
import sys
from pathlib import Path

from bridge.connect import environment
from foundation.conf import DECLARED, data_folder
from foundation.encryption import conf, private_files
from foundation.errors import ConflictError, SetupError
from signoff.service import at_login
from signoff.service.managers import Manager

# A service gets a bare environment. These say where programs, models and agents' histories are.
_ALSO_KEPT = ("PATH", *environment.PLACES, *environment.NETWORK)
# It also starts in another folder.
_PATHS = ("SIGNOFF_MASTER_KEY_FILE", "SIGNOFF_LEDGER", "SIGNOFF_LLM_PROMPTS")


def settings_file() -> Path:
    return data_folder() / "service.json"


def install(manager: Manager, *, port: int) -> None:
    if conf.MASTER_KEY():
        raise ConflictError(
            f"The service would have to write {conf.MASTER_KEY.variable} to disk. Put the key in "
            f"a file, name that in {conf.MASTER_KEY_FILE.variable}, and run this again."
        )
    manager.find_program()
    was_installed = manager.file().exists()
    command = [sys.executable, "-P", at_login.__file__, str(settings_file())]
    try:
        private_files.write(settings_file(), json.dumps(_settings(), indent=1))
        with private_files.replacing(manager.file()) as file:
            file.write(manager.definition([*command, "serve", "--no-link", "--port", str(port)]))
    except OSError as error:
        raise SetupError(f"{error.filename} can't be written: {error.strerror}.") from None
    try:
        manager.start()
    except SetupError:
        if not was_installed:
            uninstall(manager)
        raise


def uninstall(manager: Manager) -> bool:
    """False if there was none. The data stays."""
    if not manager.file().exists():
        return False
    manager.stop()
    manager.file().unlink()
    settings_file().unlink(missing_ok=True)
    return True


def _settings() -> dict[str, str]:
    names = {*DECLARED, *_ALSO_KEPT} - {conf.OLD_MASTER_KEY.variable}
    given = {name: value for name, value in os.environ.items() if name in names and value}
    paths = {name: str(Path(given[name]).expanduser().absolute()) for name in _PATHS & given.keys()}
    return given | paths | {"SIGNOFF_HOME": str(data_folder())}
