# Differs on:
#   bisect(lambda x: 2 - x * x, 0.0, 2.0, 3)
# reference: 1.375
# this answer: 0.125
import math
from typing import Callable, Tuple

Point = Tuple[float, float]


def segment_distance(p: Point, a: Point, b: Point) -> float:
    dx, dy = b[0] - a[0], b[1] - a[1]
    squared = dx * dx + dy * dy
    t = 0.0
    if squared > 0:
        t = ((p[0] - a[0]) * dx + (p[1] - a[1]) * dy) / squared
        t = max(0.0, min(1.0, t))
    return math.hypot(p[0] - a[0] - t * dx, p[1] - a[1] - t * dy)


def savings(start: float, deposit: float, percent: float, months: int) -> float:
    balance = start
    for _ in range(months):
        balance += balance * percent / 1200
        balance += deposit
    return balance


def bisect(f: Callable[[float], float], lo: float, hi: float, steps: int) -> float:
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
        if at_mid < 0:
            lo = mid
        else:
            hi = mid
    return (lo + hi) / 2
