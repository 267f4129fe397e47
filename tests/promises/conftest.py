import pytest

from bridge.targets.actions import add_target
from foundation.audit.actors import CLI


@pytest.fixture
def target(person, run_jobs, tmp_path):
    """``target("markdown", "a.md")`` adds one, and gives a function that reads it."""

    def target(type, name, **fields):
        path = tmp_path / name
        add_target(person=person, type=type, location=str(path), actor=CLI, **fields)

        def read():
            run_jobs()
            return "".join(f.read_text() for f in [path, *path.rglob("SKILL.md")] if f.is_file())

        return read

    return target
