"""Records the warnings and log messages of a call, for a test that looks for them."""

import contextlib
import logging
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field

_MOST = 100


@dataclass
class Signals:
    warned: list[Warning] = field(default_factory=list)
    logged: list[str] = field(default_factory=list)


class _Keeper(logging.Handler):
    def __init__(self, signals: Signals) -> None:
        super().__init__()
        self._logged = signals.logged

    def emit(self, record: logging.LogRecord) -> None:
        if len(self._logged) < _MOST:
            self._logged.append(f"{record.levelno} {record.name} {record.getMessage()}")


@contextlib.contextmanager
def recording(signals: Signals) -> Iterator[None]:
    root, keeper = logging.getLogger(), _Keeper(signals)
    level = root.level
    root.setLevel(logging.DEBUG)
    root.addHandler(keeper)
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        try:
            yield
        finally:
            root.removeHandler(keeper)
            root.setLevel(level)
            signals.warned += (w.message for w in warned[:_MOST] if isinstance(w.message, Warning))
