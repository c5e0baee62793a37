# Differs on:
#   add_workdays(date(2024, 3, 1), 1, {date(2024, 3, 2)})
# reference: datetime.date(2024, 3, 4)
# this answer: datetime.date(2024, 3, 5)
import heapq
from datetime import timedelta


def merge_spans(spans):
    starts = sorted(s for s, e in spans if e > s)
    ends = sorted(e for s, e in spans if e > s)
    result, first = [], 0
    for i in range(len(starts)):
        if i == len(starts) - 1 or starts[i + 1] > ends[i]:
            result.append((starts[first], ends[i]))
            first = i + 1
    return result


def first_free(busy, earliest, length):
    heap = [(s, e) for s, e in busy if e > s and e > earliest]
    heapq.heapify(heap)
    time = earliest
    while heap and heap[0][0] - time < length:
        time = max(time, heapq.heappop(heap)[1])
    return time


def _hop(day, n):
    """n weekdays away, ignoring holidays: whole weeks first."""
    sign = 1 if n > 0 else -1
    weeks, rest = divmod(abs(n) - 1, 5)
    day += timedelta(weeks=weeks * sign)
    for _ in range(rest + 1):
        day += timedelta(sign)
        while day.weekday() in (5, 6):
            day += timedelta(sign)
    return day


def add_workdays(day, count, holidays):
    while count:
        new = _hop(day, count)
        lost = [h for h in holidays if (day < h <= new or new <= h < day)]
        day, count = new, len(lost) if count > 0 else -len(lost)
    return day
