"""Looking at and changing files, as a person would."""

import subprocess


def tree(root):
    return {
        str(path.relative_to(root)): path.read_bytes() if path.is_file() else None
        for path in root.rglob("*")
    }


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def line_with(path, words):
    return next(line for line in path.read_text().splitlines(keepends=True) if words in line)


def holding(root, words):
    """The files under a folder in which these words stand."""
    return {name for name, data in tree(root).items() if data and words.encode() in data}


def skill_text(name="release", body="Tag it."):
    return f"---\nname: {name}\ndescription: Use it to release.\n---\n{body}\n"


def seed(workspace):
    """As OpenClaw leaves a workspace after its first run."""
    workspace.mkdir(parents=True, exist_ok=True)
    (workspace / "IDENTITY.md").write_text("Name: Pip\n")


def repository(path, **files):
    """A real one, with these files committed. Their names end in .md."""
    path.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (path / f"{name}.md").write_text(text)
    git(path, "init")
    git(path, "add", ".")
    git(path, "commit", "--allow-empty", "-m", "Start")
    return path


def git(folder, *arguments):
    command = ["git", "-c", "user.name=Ana", "-c", "user.email=ana@example.test", *arguments]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout
