import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foundation.text import shell


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("cd app && npm run lint 2>&1 | tail -5", ["cd", "npm run lint", "tail"]),
        ("git -C ../other commit -m 'a && b; c'", ["git commit"]),
        ("git checkout main", ["git checkout"]),
        ("env -u X CI=1 timeout 60 cargo test --all", ["cargo test"]),
        ("gh pr create --fill", ["gh pr create"]),
        ("uv run ruff check . ; uv run pytest tests", ["uv run ruff check", "uv run pytest"]),
        ("poetry run python manage.py migrate", ["poetry run python manage.py migrate"]),
        ("python -m pytest tests", ["python pytest"]),
        ("python3 manage.py migrate", ["python3 manage.py migrate"]),
        ("python -c 'import this'", ["python"]),
        ("./gradlew spotlessApply build", ["gradlew spotlessApply"]),
        ("bash -lc 'make fmt && make test'", ["make fmt", "make test"]),
        ("cat <<'EOF' > notes\nrm -rf /\nit's\nEOF\nmake docs", ["cat", "make docs"]),
        (
            "git commit -m \"$(cat <<'EOF'\nIt's (not\nEOF\n)\" && git push",
            ["git commit", "git push"],
        ),
        ("for f in a b; do gofmt -w $f; done # tidy", ["gofmt"]),
        ("(cd web && yarn build) || echo failed", ["cd", "yarn build", "echo"]),
        ("docker compose \\\n  up -d", ["docker compose up"]),
        (r"C:\tools\dotnet.exe test", ["dotnet test"]),
        ("diff <(sort a) <(sort b)", ["diff"]),
        ("", []),
    ],
)
def test_a_line_is_split_into_named_commands(line, names):
    assert [command.name for command in shell.split(line)] == names


def test_a_command_keeps_its_settings_quotes_and_redirects():
    first, second = shell.split("A='x y' go test -run 'A|B' > out.txt && ls")
    assert first.env == (("A", "x y"),)
    assert first.words == ("go", "test", "-run", "A|B")
    assert first.text == "go test -run 'A|B'"
    assert first.redirects == ((">", "out.txt"),)
    assert second.operator == "&&"


@settings(max_examples=200, deadline=None)
@given(st.text("ab -=\n\\'\"`$(){}<>|&;#2\u00a0"))
def test_any_text_can_be_read(line):
    assert all(command.words and command.name is not None for command in shell.split(line))
