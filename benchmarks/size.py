"""How much there is to read: ``python -m benchmarks.size [CHECKOUT...]``.

It counts the product's Python, without tests, benchmarks and migrations. A line is one that is not
blank. A pattern's characters are those of the string literals that reach a function of ``re``,
directly or through a module's constants, and of other literals with a pattern's syntax.
"""

import ast
import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).parents[1]
_LEFT_OUT = {"tests", "benchmarks", "migrations"}
_SYNTAX = re.compile(r"\(\?[:=!<P]|\\[bdsw]|\w\|\w+\|\w")


def sources(checkout: Path) -> Iterator[str]:
    for package in checkout.glob("*/__init__.py"):
        for file in package.parent.rglob("*.py"):
            if _LEFT_OUT.isdisjoint(file.relative_to(checkout).parts):
                yield file.read_text("utf-8")


def pattern_characters(source: str) -> int:
    module = ast.parse(source)
    constants = {
        target.id: node.value
        for node in module.body
        if isinstance(node, ast.Assign)
        for target in node.targets
        if isinstance(target, ast.Name)
    }
    waiting = [
        node.args[0]
        for node in ast.walk(module)
        if isinstance(node, ast.Call) and node.args and ast.unparse(node.func).startswith("re.")
    ]
    reached: set[ast.AST] = set()
    while waiting:
        for node in ast.walk(waiting.pop()):
            reached.add(node)
            if isinstance(node, ast.Name) and node.id in constants:
                waiting.append(constants.pop(node.id))
    return sum(
        len(node.value)
        for node in ast.walk(module)
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
        if node in reached or _SYNTAX.search(node.value)
    )


def main() -> None:
    for checkout in list(map(Path, sys.argv[1:])) or [ROOT]:
        texts = list(sources(checkout))
        if not texts:
            sys.exit(f"{checkout} holds no Python package. Give the root of a checkout.")
        lines = sum(bool(line.strip()) for text in texts for line in text.splitlines())
        print(
            f"{checkout}: {len(texts):,} files, {lines:,} lines, "
            f"{sum(map(pattern_characters, texts)):,} characters of regular expressions"
        )


if __name__ == "__main__":
    main()
