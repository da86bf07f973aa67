"""Sends the calls of a student's wrong function to the judge, which asks the reference."""

import contextlib
import functools
import inspect
from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any


@contextlib.contextmanager
def standing_in(
    ours: Callable[..., Any], name: str, namespaces: list[dict[str, Any]], count: int | None
) -> Iterator[None]:
    """Every call of the student's `name` goes to `ours`, with `count` arguments at most."""
    own = namespaces[0].get(name)
    signature = inspect.signature(own) if isinstance(own, FunctionType) else None

    def relay(*args: Any, **kwargs: Any) -> Any:
        # The student may have renamed parameters, or added optional ones.
        with contextlib.suppress(TypeError):
            if signature:
                bound = signature.bind(*args, **kwargs)
                bound.apply_defaults()
                args, kwargs = bound.args[:count], {}
        return ours(*args, **kwargs)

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


def _forward(*args: Any, _to: Callable[..., Any], **kwargs: Any) -> Any:
    return _to(*args, **kwargs)
