"""Arithmetic on points."""

from collections.abc import Iterable


def add_points(points: Iterable[float]) -> float:
    """Points are whole hundredths, so rounding the sum makes it exact."""
    return round(sum(points), 2)
