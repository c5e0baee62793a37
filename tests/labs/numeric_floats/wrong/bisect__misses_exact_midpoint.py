# Differs on:
#   bisect(lambda x: x - 1, 0.0, 2.0, 3)
# reference: 1.0
# this answer: 1.125
from decimal import Decimal
from fractions import Fraction


def segment_distance(p, a, b):
    px, py, ax, ay, bx, by = map(Fraction, (*p, *a, *b))
    ts = [0, 1]
    if (ax, ay) != (bx, by):
        ts.append(((px - ax) * (bx - ax) + (py - ay) * (by - ay)) / ((bx - ax) ** 2 + (by - ay) ** 2))
    best = min(((1 - t) * ax + t * bx - px) ** 2 + ((1 - t) * ay + t * by - py) ** 2
               for t in ts if 0 <= t <= 1)
    return float(best) ** 0.5


def savings(start, deposit, percent, months):
    money = Decimal(start)
    factor = 1 + Decimal(percent) / 1200
    while months > 0:
        money = money * factor + Decimal(deposit)
        months -= 1
    return float(money)


def bisect(f, lo, hi, steps):
    ends = [lo, hi]
    values = [f(hi), f(lo)][::-1]
    if 0 in values:
        return ends[values.index(0)]
    if min(values) > 0 or max(values) < 0:
        raise ValueError("same sign")
    rising = values[1] > 0
    for _ in range(steps):
        m = (ends[0] + ends[1]) / 2.0
        y = f(m)
        ends[(y > 0) == rising] = m
    return (ends[0] + ends[1]) / 2.0
