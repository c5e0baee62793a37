# Differs on:
#   merge_spans([(datetime(2024, 3, 1), datetime(2024, 3, 9)), (datetime(2024, 3, 2), datetime(2024, 3, 3))])
# reference: [(datetime.datetime(2024, 3, 1, 0, 0), datetime.datetime(2024, 3, 9, 0, 0))]
# this answer: [(datetime.datetime(2024, 3, 1, 0, 0), datetime.datetime(2024, 3, 3, 0, 0))]
from datetime import date, datetime, timedelta
from typing import List, Set, Tuple

Span = Tuple[datetime, datetime]


def merge_spans(spans: List[Span]) -> List[Span]:
    merged = []
    for start, end in sorted(spans):
        if end <= start:
            continue
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], end)
        else:
            merged.append((start, end))
    return merged


def first_free(busy: List[Span], earliest: datetime, length: timedelta) -> datetime:
    at = earliest
    for start, end in merge_spans(busy):
        if start - at >= length:
            break
        at = max(at, end)
    return at


def add_workdays(day: date, count: int, holidays: Set[date]) -> date:
    step = timedelta(days=1 if count > 0 else -1)
    left = abs(count)
    while left:
        day += step
        if day.weekday() < 5 and day not in holidays:
            left -= 1
    return day
