"""Puts our functions, methods and values in the place of a student's wrong ones.

Our code never comes here: its calls go to the judge, which asks the reference.
"""

import contextlib
import functools
import pickle
from collections.abc import Callable, Iterator
from inspect import BoundArguments, Parameter, Signature, signature
from itertools import zip_longest
from types import FunctionType
from typing import Any

import numpy as np

from gradeline.protocol.signatures import Parameters, signature_with
from gradeline.worker.imitating import Imitator, in_form_of


@contextlib.contextmanager
def standing_in(
    ours: Callable[..., Any],
    name: str,
    namespaces: list[dict[str, Any]],
    parameters: Parameters | None,
    is_exact: bool,
    imitator: Imitator | None,
) -> Iterator[None]:
    """Every call of the student's `name` goes to `ours`, which has the template's `parameters`."""
    if "." in name:
        with _method_standing_in(ours, name, namespaces[0]):
            yield
        return
    own = namespaces[0].get(name)
    students = signature(own) if isinstance(own, FunctionType) else None
    templates = None if parameters is None else signature_with(parameters)
    is_positional = all(kind <= Parameter.POSITIONAL_OR_KEYWORD for _, kind, _ in parameters or ())

    def call_ours(*args: Any, **kwargs: Any) -> Any:
        is_usual = parameters and is_positional and len(args) == len(parameters) and not kwargs
        if students and not is_usual:
            with contextlib.suppress(TypeError):
                call = _translated(students.bind(*args, **kwargs), templates, is_exact)
                args, kwargs = call.args, call.kwargs
        return ours(*args, **kwargs)

    relay = imitator.like(_twin(own), call_ours) if imitator else call_ours
    if isinstance(own, FunctionType) and not own.__closure__:
        # Swapping the code reaches aliases and default arguments too; rebinding would not.
        before = own.__code__, own.__defaults__, own.__kwdefaults__
        own.__code__, own.__defaults__, own.__kwdefaults__ = _forward.__code__, None, {"_to": relay}
        yield
        own.__code__, own.__defaults__, own.__kwdefaults__ = before
        return
    places = [(namespaces[0], name)] + [
        (namespace, alias)
        for namespace in namespaces
        for alias, value in namespace.items()
        if value is own and callable(own)
    ]
    for namespace, alias in places:
        namespace[alias] = functools.partial(relay)
    yield
    for namespace, alias in places:
        namespace[alias] = own


def _twin(own: Any) -> Any:
    """Keeps the student's code when that of their function is swapped."""
    if not isinstance(own, FunctionType):
        return own
    twin = FunctionType(own.__code__, own.__globals__, None, own.__defaults__, own.__closure__)
    twin.__kwdefaults__ = own.__kwdefaults__
    return twin


def _translated(call: BoundArguments, template: Signature | None, is_exact: bool) -> BoundArguments:
    """The student may have renamed parameters, or added optional ones, which are left out.

    A default of theirs may be their mistake, so it yields to ours. With `is_exact` it holds, and
    an added argument that was given stays, so that ours refuses the call.
    """
    given, students = set(call.arguments), call.signature.parameters
    call.apply_defaults()
    if template is None:
        return call
    wanted = template.parameters.values()
    if any(one.kind in (one.VAR_POSITIONAL, one.VAR_KEYWORD) for one in wanted) or any(
        one.kind is one.VAR_POSITIONAL for one in students.values()
    ):
        return call
    translated = template.bind_partial()
    for ours, at_its_place in zip_longest(wanted, list(students)[: len(wanted)]):
        is_named = ours.kind is ours.KEYWORD_ONLY and ours.name in students
        name = ours.name if is_named else at_its_place
        if name and (name in given or is_exact or ours.default is ours.empty):
            translated.arguments[ours.name] = call.arguments[name]
            given.discard(name)
    return call if is_exact and given else translated


@contextlib.contextmanager
def _method_standing_in(
    ours: Callable[..., Any], name: str, namespace: dict[str, Any]
) -> Iterator[None]:
    """The object's attributes go with each call, and come back as our method left them."""
    class_name, method = name.split(".")
    kind = namespace.get(class_name)
    if not isinstance(kind, type):
        yield
        return

    def relay(self: Any, *args: Any, **kwargs: Any) -> Any:
        state, returns_self, result = ours(vars(self), *args, **kwargs)
        vars(self).update(state)
        return self if returns_self else result

    own = vars(kind).get(method)
    setattr(kind, method, relay)
    yield
    setattr(kind, method, own) if own else delattr(kind, method)


def detached_method(name: str, namespace: dict[str, Any]) -> Callable[..., Any]:
    """The other end of that call, in the worker that holds the solution."""
    class_name, method = name.split(".")

    def call(state: dict[str, Any], /, *args: Any, **kwargs: Any) -> Any:
        instance = object.__new__(namespace[class_name])
        vars(instance).update(state)
        result = getattr(instance, method)(*args, **kwargs)
        return vars(instance), result is instance, None if result is instance else result

    return call


def put_in_place(
    values: dict[str, bytes], namespace: dict[str, Any], imitated: frozenset[str]
) -> bool:
    """Gives variables our values, and says whether one has lost the form that it had.

    An array or a list stays one. Any other form, or its labels, may be the very mistake.
    """
    has_lost_form = False
    for name, pickled in values.items():
        own = namespace.get(name)
        with contextlib.suppress(Exception):  # such as an object of one of the solution's classes
            ours = pickle.loads(pickled)
            like_own = in_form_of(own, ours)
            keeps_form = name in imitated or isinstance(own, np.ndarray | list)
            namespace[name] = like_own if keeps_form else ours
            has_lost_form |= namespace[name] is not like_own
    return has_lost_form


def _forward(*args: Any, _to: Callable[..., Any], **kwargs: Any) -> Any:
    return _to(*args, **kwargs)
