"""Runs `gradeline`, and then prints its CPU seconds without Python's start and the imports."""

import builtins
import time
from typing import Any

_import = builtins.__import__
_start = time.process_time()


def _timed_import(*arguments: Any, **options: Any) -> Any:
    global _start
    builtins.__import__, before = _import, time.process_time()  # inner imports are part of this one
    try:
        return _import(*arguments, **options)
    finally:
        _start += time.process_time() - before
        builtins.__import__ = _timed_import


if __name__ == "__main__":
    builtins.__import__ = _timed_import
    from gradeline.cli import main

    main(standalone_mode=False)
    print(time.process_time() - _start)
