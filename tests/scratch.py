"""A pytest plugin, loaded before Django: no test may see the real HOME or any real setting."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

_KEPT = {"SIGNOFF_SHARED", "SIGNOFF_TEST_DATABASE_URL"}
_AGENT_FOLDERS = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "HERMES_HOME", "OPENCLAW_", "XDG_")
# An agent that runs the tests must not be taken for the host that a test has connected.
_AGENT_FOLDERS += ("CLAUDE_CODE_", "CODEX_", "CURSOR_", "GEMINI_CLI", "HERMES_", "OPENCODE_")

_folder = Path(tempfile.mkdtemp(prefix="signoff-tests-"))
atexit.register(shutil.rmtree, _folder, ignore_errors=True)

# The embedding model is downloaded once, not for each run.
os.environ.setdefault("HF_HOME", str(Path(__file__).parent.parent / ".venv" / "models"))
for _name in list(os.environ):
    if _name.startswith(("SIGNOFF_", *_AGENT_FOLDERS)) and _name not in _KEPT:
        del os.environ[_name]
(_folder / "home").mkdir()
os.environ["HOME"] = os.environ["USERPROFILE"] = str(_folder / "home")
os.environ["SIGNOFF_HOME"] = str(_folder / "data")
os.environ["SIGNOFF_SEARCH_BY_MEANING"] = "false"
os.environ["SIGNOFF_TIME_ZONE"] = "UTC"
os.environ["SIGNOFF_DATABASE_URL"] = os.environ.get("SIGNOFF_TEST_DATABASE_URL", "")
os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
