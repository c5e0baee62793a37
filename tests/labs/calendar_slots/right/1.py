from collections import Counter, namedtuple
from datetime import date

Slot = namedtuple("Slot", "start end")


def merge_spans(intervals):
    change = Counter()
    for a, b in intervals:
        if a < b:
            change[a] += 1
            change[b] -= 1
    out, depth = [], 0
    for t in sorted(change):
        if depth == 0:
            opened = t
        depth += change[t]
        if depth == 0:
            out.append(Slot(opened, t))
    return out


def first_free(taken, not_before, duration):
    real = [(a, b) for a, b in taken if a < b]
    options = [not_before] + [b for _, b in real if b > not_before]
    return min(t for t in options if all(b <= t or a - t >= duration for a, b in real))


def add_workdays(start, n, days_off):
    sign = (n > 0) - (n < 0)
    k = start.toordinal()
    for _ in range(abs(n)):
        k += sign
        while k % 7 in (6, 0) or date.fromordinal(k) in days_off:
            k += sign
    return date.fromordinal(k)
