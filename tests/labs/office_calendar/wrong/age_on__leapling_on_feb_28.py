# Input: age_on(date(2000, 2, 29), date(2001, 2, 28))
# Reference: 0
# This answer: 1

"""One month, one birthday, one day at a time."""
from datetime import date, timedelta
from itertools import count

DAY = timedelta(days=1)


def _following(first):
    return (first + 32 * DAY).replace(day=1)


def add_months(origin, offset):
    first = origin.replace(day=1)
    for _ in range(abs(offset)):
        first = _following(first) if offset > 0 else (first - DAY).replace(day=1)
    return min(first + (origin.day - 1) * DAY, _following(first) - DAY)


def _birthday(dob, year):
    try:
        return dob.replace(year=year)
    except ValueError:
        return date(year, 2, 28)


def age_on(dob, on):
    passed = [y for y in range(dob.year, on.year + 1) if _birthday(dob, y) <= on]
    if not passed:
        raise ValueError("no birthday yet, not even the first")
    return len(passed) - 1


def working_days(since, until, closed=frozenset()):
    span = {since + n * DAY for n in range((until - since).days + 1)}
    return len([d for d in span.difference(closed) if d.weekday() <= 4])


def next_payday(now):
    for ahead in count():
        end = add_months(now.replace(day=1), ahead + 1) - DAY
        friday = next(end - n * DAY for n in range(7) if (end - n * DAY).isoweekday() == 5)
        if now < friday:
            return friday
