"""Arithmetic on points."""

from collections.abc import Iterable


def add_points(points: Iterable[float]) -> float:
    """Ours are whole hundredths, so rounding makes the sum exact. Otter's have five decimals."""
    return round(sum(points), 5)


def round_mark(points: float, out_of: float) -> float:
    """Staff give whole hundredths, or else full marks, which may be a third."""
    return out_of if round(points, 2) == round(out_of, 2) else round(points, 2)


def share_points(points: float, parts: int) -> list[float]:
    """As evenly as two decimals allow."""
    hundredths = round(points * 100)
    return [(hundredths // parts + (n < hundredths % parts)) / 100 for n in range(parts)]
