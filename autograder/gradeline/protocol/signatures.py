"""A function's parameters, for another process. By them SciPy tells how to call it."""

from collections.abc import Callable
from inspect import Parameter, Signature, signature
from typing import Any

Parameters = list[tuple[str, Any, bool]]  # name, kind, and whether it has a default


def parameters_of(function: Callable[..., Any]) -> Parameters:
    """No default's value crosses."""
    parameters = signature(function).parameters.values()
    return [(one.name, int(one.kind), one.default is not one.empty) for one in parameters]


def signature_with(parameters: Parameters) -> Signature:
    return Signature(
        [
            Parameter(name, kind, default=None if has_default else Parameter.empty)
            for name, kind, has_default in parameters
        ]
    )
