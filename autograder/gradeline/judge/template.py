"""The parameters of the functions that students were given to fill in."""

import ast
from collections.abc import Iterable
from functools import cache
from inspect import Parameter

from gradeline.protocol.signatures import Parameters


def template_parameters(code: str, functions: Iterable[str]) -> dict[str, Parameters | None]:
    """None for a function that the template does not show."""
    return {name: _all_parameters(code).get(name) for name in functions}


@cache
def _all_parameters(code: str) -> dict[str, Parameters]:
    functions = (node for node in ast.parse(code).body if isinstance(node, ast.FunctionDef))
    return {node.name: _parameters(node.args) for node in functions}


def _parameters(given: ast.arguments) -> Parameters:
    positional = [*given.posonlyargs, *given.args]
    optional = positional[len(positional) - len(given.defaults) :]
    optional += (
        one for one, value in zip(given.kwonlyargs, given.kw_defaults, strict=True) if value
    )
    kinds = (
        (Parameter.POSITIONAL_ONLY, given.posonlyargs),
        (Parameter.POSITIONAL_OR_KEYWORD, given.args),
        (Parameter.VAR_POSITIONAL, [given.vararg] if given.vararg else []),
        (Parameter.KEYWORD_ONLY, given.kwonlyargs),
        (Parameter.VAR_KEYWORD, [given.kwarg] if given.kwarg else []),
    )
    return [(one.arg, int(kind), one in optional) for kind, listed in kinds for one in listed]
