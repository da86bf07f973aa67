"""The student's errors, made again here so that a test can catch them."""

import contextlib
from functools import cache

from gradeline.protocol.messages import Thrown
from gradeline.protocol.wire.handles import loaded_at


class Unsupported(BaseException):
    """The test cannot run apart from the student's code. That is never the student's fault."""


def is_error_class(lineage: str) -> bool:
    return lineage.endswith("builtins:BaseException")


@cache
def error_class(lineage: str) -> type[BaseException]:
    """A library's own, or one of the same name and bases."""
    first, _, rest = lineage.partition(" ")
    if isinstance(known := loaded_at(first), type) and issubclass(known, BaseException):
        return Exception if known is Unsupported else known
    module, _, name = first.partition(":")
    return _subclass(error_class(rest), module, name) if rest else Exception


def as_error(thrown: Thrown) -> BaseException:
    kind = error_class(thrown.lineage)
    with contextlib.suppress(TypeError):
        if kind.__module__ == "builtins" and str(error := kind(*thrown.args)) == thrown.message:
            return error
    like = _subclass(kind, kind.__module__, kind.__qualname__)
    like.__str__ = lambda _: thrown.message  # type: ignore[method-assign]
    return like(*thrown.args)


def _subclass(base: type[BaseException], module: str, name: str) -> type[BaseException]:
    def create(cls: type[BaseException], *args: object) -> BaseException:
        return base.__new__(cls)

    def start(self: BaseException, *args: object) -> None:
        self.args = args

    members = {"__new__": create, "__init__": start, "__str__": BaseException.__str__}
    members |= {"__module__": module, "__qualname__": name}  # type: ignore[dict-item]
    return type(name.rpartition(".")[2], (base,), members)
