"""Gives our results the form that the student's own have, which their later code expects."""

import contextlib
import copy
from collections.abc import Callable
from itertools import chain, repeat
from typing import Any

import numpy as np
import pandas as pd

from gradeline.worker import seeding
from gradeline.worker.calls import captured_output, fingerprint, unwatched
from gradeline.worker.updating import update

_CHANGEABLE = (np.ndarray, pd.Series, pd.DataFrame, list, dict, set)
_SEQUENCES = (np.ndarray, pd.Series, pd.Index, list, tuple)


class Imitator:
    """Runs the student's version on copies first, only to see how it goes about the call."""

    def __init__(self) -> None:
        self._is_running_own = False

    def like(self, own: Callable[..., Any], ours: Callable[..., Any]) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> Any:
            if self._is_running_own:
                return own(*args, **kwargs)
            example, left_alone = unwatched(self._example, own, args, kwargs)
            spares = {id(one): one.copy() for one in left_alone}
            result = ours(
                *(spares.get(id(one), one) for one in args),
                **{name: spares.get(id(one), one) for name, one in kwargs.items()},
            )
            for one in left_alone:
                if _is_meant_to_change(spares[id(one)], result, example):
                    update(one, spares[id(one)])
            return in_form_of(example, result)

        return call

    def _example(self, own: Callable[..., Any], args: Any, kwargs: Any) -> tuple[Any, list[Any]]:
        """Its result, and the arguments that it could have changed and did not."""
        given = [one for one in (*args, *kwargs.values()) if isinstance(one, _CHANGEABLE)]
        resume_randomness, self._is_running_own = seeding.bookmark(), True
        try:
            copies, args, kwargs = copy.deepcopy((given, args, kwargs))
            before = list(map(fingerprint, copies))
            with captured_output():
                example = own(*args, **kwargs)
        except Exception:
            return None, given
        finally:
            self._is_running_own = False
            resume_randomness()
        states = zip(given, before, map(fingerprint, copies), strict=True)
        return example, [one for one, old, new in states if old == new]


def _is_meant_to_change(argument: Any, result: Any, example: Any) -> bool:
    """Or is the change a mere habit of ours? To return what was changed speaks for that."""
    if result is None or example is not None:
        return result is None
    parts = (result, *result) if isinstance(result, tuple) else (result,)
    return fingerprint(argument) not in map(fingerprint, parts)


def in_form_of(own: Any, ours: Any) -> Any:
    """Our values in the student's kind of container, or as they are if they do not fit."""
    with contextlib.suppress(TypeError, ValueError):
        return _converted(own, ours)
    return ours


def _converted(own: Any, ours: Any) -> Any:
    match own, ours:
        case list() | tuple(), list() | tuple():
            parts = list(map(in_form_of, chain(own, repeat(None)), ours))
            return getattr(own, "_make", type(own))(parts)
        case dict(), dict() if type(ours) is dict:
            return {key: in_form_of(own.get(key), part) for key, part in ours.items()}
        case _ if isinstance(ours, type(own)):
            return ours
        case list() | tuple(), np.ndarray() | pd.Series() | pd.Index():
            return _converted(own, ours.tolist())
        case dict(), pd.Series():
            return ours.to_dict()
        case np.ndarray(), _ if isinstance(ours, (*_SEQUENCES, pd.DataFrame)):
            return np.array(ours)
        case np.number(), float() | int():
            return np.array(ours)[()]
        case pd.Index(), _ if isinstance(ours, _SEQUENCES):
            return pd.Index(ours, name=own.name)
        case pd.Series(), dict():
            return pd.Series(ours, name=own.name)
        case pd.Series(), _ if isinstance(ours, _SEQUENCES):
            return pd.Series(ours, _if_as_many(own.index, len(ours)), name=own.name)
        case pd.DataFrame(), np.ndarray() if ours.ndim == 2:
            return pd.DataFrame(ours, *map(_if_as_many, own.axes, ours.shape))
    return ours


def _if_as_many(labels: Any, count: int) -> Any:
    return labels if len(labels) == count else None
