# Differs on:
#   merge_spans([(datetime(2024, 3, 1), datetime(2024, 3, 1))])
# reference: []
# this answer: [(datetime.datetime(2024, 3, 1, 0, 0), datetime.datetime(2024, 3, 1, 0, 0))]
import datetime as dt
from itertools import count as naturals, islice


def merge_spans(spans):
    done = []
    for lo, hi in spans:
        if lo > hi:
            continue
        near = [s for s in done if s[0] <= hi and lo <= s[1]] + [(lo, hi)]
        done = [s for s in done if s not in near]
        done.append((min(s[0] for s in near), max(s[1] for s in near)))
    return sorted(done)


def first_free(busy, earliest, length):
    while True:
        clashes = [e for s, e in busy if s < e and e > earliest and s - earliest < length]
        if not clashes:
            return earliest
        earliest = max(clashes)


def add_workdays(day, count, holidays=frozenset()):
    if count == 0:
        return day
    days = (day + dt.timedelta(i if count > 0 else -i) for i in naturals(1))
    working = (d for d in days if d.isoweekday() <= 5 and d not in holidays)
    return next(islice(working, abs(count) - 1, None))
