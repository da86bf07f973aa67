"""What is said of an object that stays in the worker. It is the worker's word, and may be false."""

import sys
from dataclasses import dataclass
from types import ModuleType
from typing import Any

ARITHMETIC = "add sub mul matmul truediv floordiv mod pow and or xor lshift rshift".split()  # noqa: SIM905
OPERATORS = (
    *"call len getitem setitem delitem iter next reversed contains enter exit".split(),  # noqa: SIM905
    *"bool int float complex index round abs neg pos invert array".split(),  # noqa: SIM905
    *"eq hash lt le gt ge".split(),  # noqa: SIM905
    *ARITHMETIC,
    *(f"r{name}" for name in ARITHMETIC),
)

_FUNCTIONS = ("function", "builtin_function_or_method", "_ArrayFunctionDispatcher")


@dataclass(frozen=True)
class Handle:
    __module__ = "gradeline.protocol.wire"  # the name under which a worker finds it in a request

    number: int
    type_name: str
    lineage: str = ""  # the addresses of its class and that one's bases, joined by spaces
    operators: str = ""  # those of OPERATORS that its class defines, joined by spaces
    origin: str = ""  # the address of a module or a function, or a class's own lineage


def handle_for(value: Any, number: int) -> Handle:
    kind = type(value)
    if issubclass(kind, type):
        origin = lineage_of(value)
    elif issubclass(kind, ModuleType):
        origin = f"{vars(value).get('__name__')}:"
    else:
        origin = address_of(value) if kind.__name__ in _FUNCTIONS else ""
    return Handle(number, kind.__name__, lineage_of(kind), _operators(kind), origin)


def _operators(kind: type) -> str:
    defined = {name: value for base in kind.__mro__[-2::-1] for name, value in vars(base).items()}
    return " ".join(name for name in OPERATORS if defined.get(f"__{name}__") is not None)


def address_of(thing: Any) -> str:
    return f"{thing.__module__}:{thing.__qualname__}".replace(" ", "_")


def lineage_of(kind: type) -> str:
    return " ".join(map(address_of, kind.__mro__[:-1]))


def loaded_at(address: str) -> Any:
    """What this process already has at an address, or None. Nothing is imported or run."""
    module, _, path = address.partition(":")
    found = None if module == "__main__" else sys.modules.get(module)
    for name in filter(None, path.split(".")):
        found = vars(found).get(name) if isinstance(found, type | ModuleType) else None
    return found
