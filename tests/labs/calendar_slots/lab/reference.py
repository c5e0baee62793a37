"""Scheduling. A span (start, end) includes its start but not its end. Times are naive."""
from datetime import date, datetime, timedelta
from typing import List, Set, Tuple

Span = Tuple[datetime, datetime]


def merge_spans(spans: List[Span]) -> List[Span]:
    """Join spans that overlap or touch, and return them in order.
    A span whose end is not after its start is empty, and is dropped.

    >>> merge_spans([(datetime(2024, 3, 1, 10), datetime(2024, 3, 1, 12)),
    ...              (datetime(2024, 3, 1, 9), datetime(2024, 3, 1, 11))])
    [(datetime.datetime(2024, 3, 1, 9, 0), datetime.datetime(2024, 3, 1, 12, 0))]
    """
    merged = []
    for start, end in sorted(spans):
        if end <= start:
            continue
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(merged[-1][1], end))
        else:
            merged.append((start, end))
    return merged


def first_free(busy: List[Span], earliest: datetime, length: timedelta) -> datetime:
    """The first time, from `earliest` on, at which a meeting of this length overlaps
    nothing in `busy`. The spans are in any order, and empty ones block nothing.

    >>> first_free([(datetime(2024, 3, 1, 9), datetime(2024, 3, 1, 11))],
    ...            datetime(2024, 3, 1, 8, 30), timedelta(hours=1))
    datetime.datetime(2024, 3, 1, 11, 0)
    """
    assert length > timedelta(0)
    at = earliest
    for start, end in merge_spans(busy):
        if start - at >= length:
            break
        at = max(at, end)
    return at


def add_workdays(day: date, count: int, holidays: Set[date]) -> date:
    """The count-th workday after `day`, or before it if count is negative.
    Workdays are Monday to Friday, except holidays. With count 0, return `day`, whatever it is.

    >>> add_workdays(date(2024, 3, 1), 2, {date(2024, 3, 4)})
    datetime.date(2024, 3, 6)
    """
    assert abs(count) <= 500
    step = timedelta(days=1 if count > 0 else -1)
    left = abs(count)
    while left:
        day += step
        if day.weekday() < 5 and day not in holidays:
            left -= 1
    return day
