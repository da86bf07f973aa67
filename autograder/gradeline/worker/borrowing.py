"""Lets our version of a function use the student's objects, such as a model, where they are.

Each use goes to the student's worker in place of a result, and its outcome comes back in place of
new arguments. So no code of the student's runs beside the solution.
"""

import copy
import inspect
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from gradeline.protocol import wire
from gradeline.protocol.signatures import parameters_of, signature_with
from gradeline.protocol.wire.handles import OPERATORS, address_of, lineage_of, loaded_at
from gradeline.worker.passed_errors import Failed, error_like

OUTCOME = "<outcome>"  # the keyword that holds it: a value, or an error and its lineage

# For these, ours are as good as the student's, and much quicker. The list must stay closed.
SUMMARIES = {
    address_of(function): function
    for function in (
        *(np.mean, np.median, np.average, np.std, np.var, np.ptp, np.sum, np.prod, np.min, np.max),
        *(np.nanmean, np.nanmedian, np.nanstd, np.nansum, min, max, sum, len, abs),
    )
}

_one_at_a_time = threading.RLock()


@dataclass
class ObjectUse:
    function: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: dict[str, Any]


def offering_objects(ours: Callable[..., Any], args: Any, kwargs: Any) -> Any:
    """Makes a call, in the student's worker."""
    with _one_at_a_time:
        result = ours(args, kwargs)
        while type(result) is ObjectUse:
            result = ours((), {OUTCOME: _outcome_of(result)})
    return result


def _outcome_of(use: ObjectUse) -> tuple[Any, str]:
    try:
        return use.function(*use.args, **use.kwargs), ""
    except Exception as error:
        return error, lineage_of(type(error))


def is_summary(value: Any) -> bool:
    return any(value is function for function in SUMMARIES.values())


def summary_for(handle: wire.Handle) -> Any:
    """Raises for any other object."""
    return SUMMARIES[handle.origin]


def borrowed(ask: Callable[[ObjectUse], Any], handle: wire.Handle) -> Any:
    """In the solution's worker. `ask` gives the outcome, which is the student's word."""
    if summary := SUMMARIES.get(handle.origin):
        return summary
    if handle.type_name == type(NotImplemented).__name__:
        return NotImplemented
    return _offering(frozenset(handle.operators.split()).intersection(OPERATORS))(ask, handle)


class _Borrowed:
    """Its private attributes are its own, since libraries trust them.

    A student's `__array_interface__`, for one, could name any part of the solution's memory.
    """

    def __init__(self, ask: Callable[[ObjectUse], Any], handle: wire.Handle) -> None:
        self._ask = ask
        self._handle = handle

    def _use(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        value, lineage = self._ask(ObjectUse(function, args, kwargs))
        if lineage:
            raise error_like(Failed(lineage, value))
        return value

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") and not name.startswith(("__sklearn_", "__name__")):
            raise AttributeError(name)
        return self._use(getattr, self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("_"):
            super().__setattr__(name, value)
        else:
            self._use(setattr, self, name, value)

    @property
    def __dict__(self) -> Any:  # type: ignore[override]
        """By which scikit-learn tells whether a model is fitted."""
        return self._use(vars, self)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """For `isinstance`, which a solution may ask of a model."""
        ours = (one for one in self._handle.lineage.split() if one.startswith("sklearn."))
        return next((kind for kind in map(loaded_at, ours) if isinstance(kind, type)), type(self))

    @property
    def __signature__(self) -> inspect.Signature:
        return signature_with(self._use(parameters_of, self))

    def __copy__(self) -> Any:
        return self._use(copy.copy, self)

    def __deepcopy__(self, _: object) -> Any:
        return self._use(copy.deepcopy, self)

    def __reduce_ex__(self, _: object) -> tuple[Any, ...]:
        """Sent back, this turns into the object that it stands for."""
        return wire.Handle, (self._handle.number, "")


def _through(name: str) -> Callable[..., Any]:
    def method(self: _Borrowed, /, *args: Any, **kwargs: Any) -> Any:
        return self._use(_apply_method, self, f"__{name}__", *args, **kwargs)

    return method


def _apply_method(thing: Any, name: str, /, *args: Any, **kwargs: Any) -> Any:
    """As Python looks it up, which matters where the thing is itself a class."""
    return getattr(type(thing), name)(thing, *args, **kwargs)


@lru_cache(maxsize=64)
def _offering(operators: frozenset[str]) -> type[_Borrowed]:
    methods: dict[str, Any] = {
        f"__{name}__": _through(name) for name in (*operators, "str", "repr", "format")
    }
    return type("Borrowed", (_Borrowed,), methods)
