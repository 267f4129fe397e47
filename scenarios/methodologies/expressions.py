"""Conditions and predictions: comparisons and arithmetic over named fields, run by simpleeval."""

import ast
import operator
import re
import warnings
from collections.abc import Callable, Mapping
from typing import Any

from simpleeval import EvalWithCompoundTypes

from foundation.errors import InvalidError
from scenarios.methodologies.values import Value, field_name, word_value

MAX_LENGTH = 500
EXAMPLE = 'rsi > 70 and trend == "up"'

_CONSTANTS = {"true": True, "false": False}
_SPELLINGS = {"&&": " and ", "||": " or ", "=": "==", "<>": "!=", "≥": ">=", "≤": "<=", "≠": "!="}
_TOKEN = re.compile(
    r"""("[^"]*"|'[^']*'|[<>!=]=)|&&|\|\||<>|[=≥≤≠]|\b(?:and|or|not|in)\b""", re.IGNORECASE
)
_STRAIGHT_QUOTES = str.maketrans("“”‘’", "\"\"''")


class NotComparableError(Exception):
    """A case's values don't fit the expression, as with text where a number is needed."""

    def __init__(self, part: ast.expr) -> None:
        names = (node.id for node in ast.walk(part) if isinstance(node, ast.Name))
        self.names = frozenset(names)


def _numeric(function: Callable[..., Any]) -> Callable[..., Any]:
    """Text is kept out of arithmetic, where Python would repeat or format it without limit."""

    def checked(*operands: object) -> Any:
        if not all(isinstance(operand, int | float) for operand in operands):
            raise TypeError
        return function(*operands)

    return checked


def _equal(left: object, right: object) -> bool:
    # Calling it "not equal" would turn one mistyped cell into a silent failure of the rule.
    if {type(left), type(right)} == {str, float}:
        raise TypeError
    return left == right


_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: _numeric(operator.add),
    ast.Sub: _numeric(operator.sub),
    ast.Mult: _numeric(operator.mul),
    ast.Div: _numeric(operator.truediv),
    ast.Mod: _numeric(operator.mod),
    ast.USub: _numeric(operator.neg),
    ast.UAdd: _numeric(operator.pos),
    ast.Not: _numeric(operator.not_),
    ast.Eq: _equal,
    ast.NotEq: lambda left, right: not _equal(left, right),
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.In: lambda left, right: left in right,
    ast.NotIn: lambda left, right: left not in right,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": _numeric(abs),
    "min": _numeric(min),
    "max": _numeric(max),
    "round": _numeric(lambda number, digits=0: round(float(number), int(digits))),
    "truth": _numeric(bool),
}
_STRUCTURE = (ast.BinOp, ast.UnaryOp, ast.Compare, ast.List, ast.Tuple, ast.Load, ast.And, ast.Or)


class Expression:
    """Raises ``InvalidError`` for anything but the small language, before any case is read."""

    def __init__(self, source: str, label: str = "expression") -> None:
        self.source = source
        reader = _Checker(label)
        self.tree: ast.expr = reader.read(source)
        self.fields = frozenset(reader.fields)
        self.literals = frozenset(reader.literals)
        self._evaluator = EvalWithCompoundTypes(operators=_OPERATORS, functions=dict(_FUNCTIONS))

    @property
    def canonical(self) -> str:
        return ast.unparse(self.tree)

    def holds(self, case: Mapping[str, Value]) -> bool:
        self._evaluator.names = case
        return self._holds(self.tree)

    def _holds(self, part: ast.expr) -> bool:
        """Clause by clause, so that an error is about the one that failed."""
        if isinstance(part, ast.BoolOp):
            return (all if isinstance(part.op, ast.And) else any)(map(self._holds, part.values))
        try:
            return bool(_FUNCTIONS["truth"](self._evaluator.eval(self.source, part)))
        except (TypeError, ValueError, OverflowError) as error:
            raise NotComparableError(part) from error


class _Checker(ast.NodeTransformer):
    """Refuses what the language lacks, and spells names and literals as cases are spelled."""

    def __init__(self, label: str) -> None:
        self.label = label
        self.fields: set[str] = set()
        self.literals: set[Value] = set()

    def read(self, source: str) -> ast.expr:
        if len(source) > MAX_LENGTH:
            raise self.error(f"is longer than {MAX_LENGTH} characters")
        text = _TOKEN.sub(
            lambda token: token[1] or _SPELLINGS.get(token[0], token[0].lower()),
            " ".join(source.translate(_STRAIGHT_QUOTES).split()),
        )
        try:
            with warnings.catch_warnings(action="ignore"):
                tree: ast.expr = self.visit(ast.parse(text.strip(), mode="eval").body)
        except (SyntaxError, ValueError, OverflowError, RecursionError, MemoryError):
            raise self.error("can't be read") from None
        if not self.fields:
            raise self.error("names no field")
        if isinstance(tree, ast.BinOp | ast.List | ast.Tuple | ast.Call):
            raise self.error("is a value, not something that is true or false")
        return tree

    def error(self, fault: str) -> InvalidError:
        return InvalidError(f"The {self.label} {fault}. Write it like: {EXAMPLE}")

    def generic_visit(self, node: ast.AST) -> ast.AST:
        if not isinstance(node, _STRUCTURE) and type(node) not in _OPERATORS:
            raise self.error("may only use fields, numbers, text, comparisons and + - * / %")
        return super().generic_visit(node)

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.AST:
        # Any text is true to Python, so a cell that says "maybe" would pass for a yes.
        node.values = [
            ast.Call(ast.Name("truth"), [part], []) if isinstance(part, ast.Name) else part
            for part in map(self.visit, node.values)
        ]
        return node

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        value: Value
        if isinstance(node.value, bool):
            value = node.value
        elif isinstance(node.value, int | float):
            value = float(node.value)
        elif isinstance(node.value, str):
            is_number = re.fullmatch(r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?", node.value)
            value = float(node.value) if is_number else word_value(node.value)
        else:
            raise self.error("may only hold numbers, text, true and false")
        self.literals.add(value)
        return ast.Constant(value)

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id.startswith("_"):
            raise self.error("has a field name that starts with an underscore")
        name = field_name(node.id)
        if name in _CONSTANTS:
            return ast.Constant(_CONSTANTS[name])
        self.fields.add(name)
        return ast.Name(name)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        """``price.close`` names a nested JSON value. No attribute is ever looked up."""
        path = ast.unparse(node)
        if not re.fullmatch(r"\w+(?:\.[^\W_]\w*)+", path):
            raise self.error("may only use a dot between the parts of a field's name")
        return self.visit_Name(ast.Name(path))

    def visit_Call(self, node: ast.Call) -> ast.AST:
        name = node.func.id.lower() if isinstance(node.func, ast.Name) else ""
        if name not in _FUNCTIONS or node.keywords:
            raise self.error("may only call abs, min, max and round")
        return ast.Call(ast.Name(name), [self.visit(argument) for argument in node.args], [])
