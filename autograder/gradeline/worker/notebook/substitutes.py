"""What stands, in the notebook, for otter and for an object that stays with the tester."""

from collections.abc import Callable
from functools import partialmethod
from types import ModuleType
from typing import Any

from gradeline.protocol.messages import Relayed


class TestersObject:
    """A function, an iterator or a stub that a test has passed in. Its code stays with the test."""

    def __init__(self, name: str, ask: Callable[[Relayed], Any]) -> None:
        self._name, self._ask = name, ask

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._ask(Relayed(self._name, args, kwargs))

    def __getattr__(self, attribute: str) -> Any:
        if attribute.startswith("_"):
            raise AttributeError(attribute)
        return self._attribute(attribute)

    def _attribute(self, attribute: str, *args: Any) -> Any:
        return self._ask(Relayed(f"{self._name}.{attribute}", args, {}))

    __iter__ = partialmethod(_attribute, "__iter__")
    __next__ = partialmethod(_attribute, "__next__")
    __len__ = partialmethod(_attribute, "__len__")
    __getitem__ = partialmethod(_attribute, "__getitem__")
    __enter__ = partialmethod(_attribute, "__enter__")

    def __exit__(self, *_: object) -> None:
        """The test closes its own files."""

    def __bool__(self) -> bool:
        return True


def otter_module(check: Callable[[object], None]) -> ModuleType:
    """The notebook's name is ignored, since an LMS changes it."""

    class Notebook:
        def __init__(self, *_: object, **__: object) -> None:
            """It has no settings here."""

        def check(self, question: object, *_: object, **__: object) -> None:
            check(question)

        def __getattr__(self, name: str) -> Callable[..., None]:
            """`check_all`, `export` and the rest do nothing in otter's grading either."""
            if name.startswith("_"):
                raise AttributeError(name)
            return lambda *_, **__: None

    module = ModuleType("otter")
    vars(module).update(Notebook=Notebook)
    return module
