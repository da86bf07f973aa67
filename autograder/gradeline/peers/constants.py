"""The values in a Python file that can be known without running it."""

import ast
from typing import Any

_PLAIN = (
    *(ast.Constant, ast.Dict, ast.List, ast.Tuple, ast.Set, ast.Name, ast.Load),
    *(ast.UnaryOp, ast.USub, ast.BinOp, ast.Add, ast.Sub, ast.Mult, ast.Div),
)


class NotConstant(Exception):
    def __init__(self, node: ast.expr) -> None:
        super().__init__(f"line {node.lineno} computes its value. Write the value itself")


def assignments(tree: ast.Module) -> dict[str, ast.expr]:
    """The last that each top-level name, or dotted name, is given."""
    plain = (one for one in tree.body if isinstance(one, ast.Assign))
    return {ast.unparse(target): one.value for one in plain for target in one.targets}


def constant(node: ast.expr, known: dict[str, ast.expr]) -> Any:
    """Literals, arithmetic on them, and names of such values."""
    parts = list(ast.walk(node))
    names = {part.id for part in parts if isinstance(part, ast.Name)}
    if not all(isinstance(part, _PLAIN) for part in parts) or names - known.keys():
        raise NotConstant(node)
    others = {name: value for name, value in known.items() if name not in names}
    values = {name: constant(known[name], others) for name in names}
    return eval(compile(ast.Expression(node), "<constant>", "eval"), {"__builtins__": {}}, values)
