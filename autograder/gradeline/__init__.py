"""Gradeline. The names here are all that an assignment's author needs besides pytest."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gradeline.judge.comparing.compare import (
        as_array,
        as_number,
        assert_close,
        fail,
        is_close,
        unpack,
    )
    from gradeline.judge.decorators import exercise, mistake, variant
    from gradeline.judge.plot_helpers import assert_points, drawn_by
    from gradeline.judge.proxy import assert_unchanged

__all__ = [
    "as_array",
    "as_number",
    "assert_close",
    "assert_points",
    "assert_unchanged",
    "drawn_by",
    "exercise",
    "fail",
    "is_close",
    "mistake",
    "unpack",
    "variant",
]


def __getattr__(name: str) -> Any:
    """Imports on first use, so that the command starts without numpy and pytest."""
    if name not in __all__:
        raise AttributeError(name)
    from gradeline.judge import decorators, plot_helpers, proxy
    from gradeline.judge.comparing import compare

    homes = (compare, decorators, plot_helpers, proxy)
    return next(getattr(module, name) for module in homes if hasattr(module, name))
