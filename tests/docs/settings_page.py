"""Writes docs/settings.md from the settings' own help texts."""

from importlib import import_module
from itertools import groupby
from pathlib import Path

from foundation.conf import RETIRED, Setting

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs" / "settings.md"
PACKAGES = (
    "signoff",
    "bridge",
    "features",
    "profiles",
    "skills",
    "scenarios",
    "learning",
    "conversations",
    "foundation",
)
INTRODUCTION = """\
# Settings

Settings are environment variables, and none is required. A value that is not valid stops Signoff
with a message that names it. Give the server, workers and commands the same ones.
"""
HEADINGS = {
    "Installation": (
        "foundation.conf",
        "signoff",
        "foundation.address",
        "foundation.encryption",
        "features.operations",
    ),
    "Jobs": ("foundation.jobs",),
    "Users and tokens": ("foundation.accounts", "features.portal", "foundation.tokens"),
    "Import": ("conversations", "features.memory_audit"),
    "Review": ("learning.review", "features.curator", "foundation.safety"),
    "Facts and preferences": ("profiles",),
    "Skills and lessons": ("skills",),
    "Trust, scenarios and methodologies": ("learning.trust", "scenarios"),
    "Delivery": ("bridge",),
    "Search and embeddings": ("features.search", "foundation.text"),
    "LLM and study": ("learning.llm", "learning.study", "learning.followup"),
    "Dream and notifications": ("features.dream", "foundation.notify"),
}


def declared():
    """Each setting with its heading, found in the module that declares it."""
    for package in PACKAGES:
        for path in sorted((ROOT / package).rglob("*.py")):
            source = path.read_text("utf-8")
            if "= Setting(" in source or "= TimeOfDay(" in source:
                name = ".".join(path.relative_to(ROOT).with_suffix("").parts)
                heading = next(h for h, starts in HEADINGS.items() if name.startswith(starts))
                for value in vars(import_module(name)).values():
                    if isinstance(value, Setting) and f'"{value.name}"' in source:
                        yield heading, value


def row(setting):
    default = str(setting.default).lower() if isinstance(setting.default, bool) else setting.default
    return f"| `{setting.variable}` | {f'`{default}`' if default != '' else ''} | {setting.help} |"


def text():
    order = list(HEADINGS)
    lines = [INTRODUCTION]
    for heading, rows in groupby(
        sorted(declared(), key=lambda row: order.index(row[0])), lambda row: row[0]
    ):
        lines += [f"## {heading}", "", "| Variable | Default | Sets |", "|---|---|---|"]
        lines += [row(setting) for _heading, setting in rows]
        lines.append("")
    retired = ", ".join(f"`{name}`" for name in sorted(RETIRED))
    return "\n".join([*lines, "## Without effect", "", f"Accepted and ignored: {retired}.", ""])


if __name__ == "__main__":
    import_module("tests.scratch")
    from signoff.startup import load_django

    load_django()
    PAGE.write_text(text(), "utf-8")
