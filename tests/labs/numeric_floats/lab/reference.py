"""Numerical methods. Small rounding errors are fine."""
import math
from typing import Callable, Tuple

Point = Tuple[float, float]


def segment_distance(p: Point, a: Point, b: Point) -> float:
    """The distance from p to the nearest point of the segment from a to b (a may equal b).

    >>> segment_distance((1.0, 2.0), (0.0, 0.0), (4.0, 0.0))
    2.0
    """
    assert all(abs(c) <= 1000 for c in p + a + b)
    dx, dy = b[0] - a[0], b[1] - a[1]
    squared = dx * dx + dy * dy
    t = 0.0
    if squared > 0:
        t = ((p[0] - a[0]) * dx + (p[1] - a[1]) * dy) / squared
        t = max(0.0, min(1.0, t))
    return math.hypot(p[0] - a[0] - t * dx, p[1] - a[1] - t * dy)


def savings(start: float, deposit: float, percent: float, months: int) -> float:
    """The balance after some months, not rounded. Each month the balance first earns a
    twelfth of the yearly `percent`, which may be negative, and then `deposit` is added.

    >>> round(savings(1000.0, 100.0, 12.0, 2), 2)
    1221.1
    """
    assert start >= 0 and deposit >= 0 and -50 <= percent <= 100 and 0 <= months <= 600
    balance = start
    for _ in range(months):
        balance += balance * percent / 1200
        balance += deposit
    return balance


def bisect(f: Callable[[float], float], lo: float, hi: float, steps: int) -> float:
    """Look for a root of f by halving [lo, hi] `steps` times.

    If f is exactly 0 at lo, or else at hi, return that end. Otherwise raise ValueError if
    it has the same sign at both. Each step tries mid = (lo + hi) / 2: it returns mid if
    f is exactly 0 there, and else keeps the half over which the sign changes.
    After the last step, return the middle of what is left.

    >>> bisect(lambda x: x * x - 2, 0.0, 2.0, 3)
    1.375
    """
    assert lo < hi and 0 <= steps <= 40
    at_lo, at_hi = f(lo), f(hi)
    if at_lo == 0:
        return lo
    if at_hi == 0:
        return hi
    if (at_lo > 0) == (at_hi > 0):
        raise ValueError("no change of sign")
    for _ in range(steps):
        mid = (lo + hi) / 2
        at_mid = f(mid)
        if at_mid == 0:
            return mid
        if (at_mid > 0) == (at_lo > 0):
            lo = mid
        else:
            hi = mid
    return (lo + hi) / 2
