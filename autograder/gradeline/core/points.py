"""Arithmetic on points."""

from collections.abc import Iterable


def add_points(points: Iterable[float]) -> float:
    """Points are whole hundredths, so rounding the sum makes it exact."""
    return round(sum(points), 2)


def share_points(points: float, parts: int) -> list[float]:
    """As evenly as two decimals allow."""
    hundredths = round(points * 100)
    return [(hundredths // parts + (n < hundredths % parts)) / 100 for n in range(parts)]
